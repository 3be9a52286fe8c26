//! Tagging into one stream, or into a file for each input.

use std::path::{self, Path};

use anyhow::{Result, ensure};
use entydig::formats::Format;
use entydig::formats::folder::{self, Found, Task};
use entydig::formats::tagging::{Pipeline, Totals};
use entydig::io::Input;
use indicatif::HumanCount;

use super::Args;
use crate::common::{progress, say};
use crate::overwrite::{STDOUT, keep_apart};

impl Args {
    /// `-o` names a folder if it is one or ends in a slash, or if the input is one and `-o` has no
    /// format's extension.
    pub(super) fn output_folder(&self) -> Option<&Path> {
        self.output.path().filter(|path| {
            let is_new = !path.exists() && Format::of_path(path).is_none();
            path.is_dir()
                || path.to_string_lossy().ends_with(path::is_separator)
                || (is_new && self.files.iter().any(|file| file.is_dir()))
        })
    }

    pub(super) fn to_stream(&self, pipeline: &mut Pipeline, files: &[Found]) -> Result<()> {
        ensure!(
            self.compress.is_none(),
            "--compress is for a folder; a file's extension decides for it"
        );
        let to = self.to.or_else(|| Format::of_path(self.output.path()?));
        // Raganato's XML stays what it is under any name.
        let to = to.filter(|&to| {
            self.to.is_some() || (to, files[0].format) != (Format::Sparv, Format::Raganato)
        });
        let own = |file: &Found| match file.format {
            Format::Text | Format::Lines if self.output.is_terminal() => Format::Text,
            from => from.default_output(),
        };
        ensure!(
            to.is_some() || files.iter().all(|file| own(file) == own(&files[0])),
            "the files have different formats; choose one for the output with --to"
        );
        let (to, bar) = (to.unwrap_or(own(&files[0])), progress());
        ensure!(
            to != Format::Sparv || files.len() == 1,
            "several XML documents do not make one; give a folder to -o"
        );
        for file in files.iter().filter(|_| self.text.is_none()) {
            // In its own format, a file only gains senses.
            let is_kept = file.format == to && to == to.default_output() && !self.skip_bad;
            match self.output.path() {
                Some(_) if is_kept => {}
                output => keep_apart(output.unwrap_or(Path::new(STDOUT)), &file.path)?,
            }
        }
        let report = |totals: &Totals| {
            if !self.output.is_terminal() && !bar.is_hidden() && bar.elapsed().as_millis() > 500 {
                let rate = HumanCount((totals.tokens as f64 / bar.elapsed().as_secs_f64()) as u64);
                bar.set_message(format!("{} tokens, {rate} a second", HumanCount(totals.tokens)));
            }
        };
        self.output.write(|out| {
            files.iter().try_for_each(|Found { path, format, .. }| {
                let input = match &self.text {
                    Some(text) => Input::text("--text", text),
                    None => format.open(path)?,
                };
                Ok(pipeline.run(input, self.conversion(*format, to), out, &report)?)
            })
        })
    }

    pub(super) fn to_folder(
        &self,
        pipeline: &mut Pipeline,
        files: &[Found],
        folder: &Path,
    ) -> Result<()> {
        ensure!(
            files.iter().all(|file| file.path != *"-"),
            "{} is a folder; name a file with -o",
            folder.display()
        );
        let compression =
            self.compress.as_deref().map(|kind| if kind == "none" { "" } else { kind });
        let tasks = Vec::from_iter(files.iter().map(|file| {
            let to = self.to.unwrap_or(file.format.default_output());
            Task::new(file, folder, self.conversion(file.format, to), compression)
        }));
        let bar = progress();
        let tick = |done, all| bar.set_message(format!("{done} of {all} files"));
        let report = folder::tag(pipeline, &tasks, folder, self.again, &tick)?;
        bar.finish_and_clear();
        report.failures.iter().for_each(|failure| say(format_args!("error: {failure}")));
        let (tagged, kept, failed) = (report.tagged, report.kept, report.failures.len());
        say(format_args!(
            "Tagged {tagged} of {} files; {kept} were finished already.",
            tasks.len()
        ));
        ensure!(failed == 0, "{failed} of the files could not be tagged");
        Ok(())
    }
}
