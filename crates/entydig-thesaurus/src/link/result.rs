//! What is known of an entry's sense.

use entydig::lexicon::{Lexicon, SenseId};

use crate::Entry;

/// How an entry got its sense, or why it has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// The word has one candidate.
    Unambiguous,
    /// A method chose among several.
    Automatic,
    /// The file names the sense.
    Given,
    /// A person chose it.
    Reviewed,
    /// A person found that no sense fits.
    Rejected,
    /// `suggest` added the entry.
    Proposed,
    /// The lexicon lacks the word, or the sense that the file names.
    Unmatched,
}

impl Status {
    pub const ALL: [(Self, &str); 7] = [
        (Self::Unambiguous, "unambiguous"),
        (Self::Automatic, "automatic"),
        (Self::Given, "given"),
        (Self::Reviewed, "reviewed"),
        (Self::Rejected, "rejected"),
        (Self::Proposed, "proposed"),
        (Self::Unmatched, "unmatched"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|status| status.1.eq_ignore_ascii_case(name)).map(|status| status.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub sense: SenseId,
    pub p: f32,
    /// Its place in the lexicon's order, from 0.
    pub rank: usize,
}

/// Another entry of the class that speaks for a sense.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reason {
    pub entry: usize,
    /// About how far the sense's log odds fall without it.
    pub strength: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub status: Status,
    /// The best candidate, or what the file or a person says. Empty if there is none.
    pub senses: Vec<SenseId>,
    /// That of `senses`.
    pub probability: Option<f32>,
    /// Best first. They are ranked also where a person has decided, but not where the file has.
    pub candidates: Vec<Candidate>,
    /// Whether `senses` are the file's.
    pub(crate) from_file: bool,
    /// Whether the file leaves a choice among the candidates.
    open: bool,
}

impl Link {
    pub(crate) fn matched(entry: &Entry, lexicon: &Lexicon, relink: bool) -> Self {
        let known = |ids: &[String]| {
            let mut senses = Vec::new();
            for sense in ids.iter().filter_map(|id| lexicon.sense(id)) {
                senses.extend((!senses.contains(&sense)).then_some(sense));
            }
            senses
        };
        let (own, mut senses) =
            (entry.word_class.senses(&entry.word, lexicon), known(&entry.candidates));
        senses.sort_by_key(|sense| own.iter().position(|own| own == sense).unwrap_or(own.len()));
        let senses = if senses.is_empty() { own } else { senses };
        let p = (senses.len() as f32).recip();
        let candidate = |(rank, &sense)| Candidate { sense, p, rank };
        let candidates = Vec::from_iter(senses.iter().enumerate().map(candidate));

        let was_made = matches!(entry.status, Some(Status::Automatic | Status::Unambiguous));
        let is_rejected = entry.status == Some(Status::Rejected) && entry.senses.is_empty();
        if !is_rejected && (entry.senses.is_empty() || (relink && was_made)) {
            let status = [Status::Unmatched, Status::Unambiguous, Status::Automatic];
            let (status, open) = (status[senses.len().min(2)], senses.len() > 1);
            let (senses, probability) = (Vec::new(), None);
            let mut link = Self { status, senses, probability, candidates, from_file: false, open };
            link.choose_best();
            return link;
        }
        let senses = known(&entry.senses);
        let status = match entry.status {
            _ if is_rejected => Status::Rejected,
            _ if senses.is_empty() => Status::Unmatched,
            None | Some(Status::Unmatched | Status::Rejected) => Status::Given,
            Some(status) => status,
        };
        let is_guess = matches!(status, Status::Automatic | Status::Proposed);
        let probability = entry.probability.filter(|_| is_guess).unwrap_or(1.0);
        let probability = (!senses.is_empty()).then_some(probability);
        Self { status, senses, probability, candidates, from_file: true, open: false }
    }

    /// Whether the word has several candidates, and the file does not say which is meant.
    pub fn is_open(&self) -> bool {
        self.open
    }

    /// Whether the senses are certain: the only candidate, or those that a person named.
    pub fn is_settled(&self) -> bool {
        matches!(self.status, Status::Unambiguous | Status::Given | Status::Reviewed)
    }

    pub(crate) fn decide(&mut self, senses: Vec<SenseId>) {
        self.status = if senses.is_empty() { Status::Rejected } else { Status::Reviewed };
        self.probability = (!senses.is_empty()).then_some(1.0);
        (self.senses, self.from_file) = (senses, false);
    }

    pub(crate) fn choose_best(&mut self) {
        if matches!(self.status, Status::Automatic | Status::Unambiguous) {
            self.senses = vec![self.candidates[0].sense];
            self.probability = Some(self.candidates[0].p);
        }
    }

    /// The candidates in the lexicon's order.
    pub(crate) fn options(&self) -> Vec<SenseId> {
        let mut senses = vec![SenseId(0); self.candidates.len()];
        self.candidates.iter().for_each(|candidate| senses[candidate.rank] = candidate.sense);
        senses
    }

    /// Takes a probability for each of [`Link::options`]. A tie goes to the first sense.
    pub(crate) fn set_probabilities(&mut self, p: &[f32]) {
        self.candidates.iter_mut().for_each(|candidate| candidate.p = p[candidate.rank]);
        self.candidates.sort_by(|a, b| b.p.total_cmp(&a.p).then(a.rank.cmp(&b.rank)));
        self.choose_best();
    }
}
