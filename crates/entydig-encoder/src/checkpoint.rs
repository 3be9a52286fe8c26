//! A model's folder, as the Transformers library saves it.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memmap2::Mmap;
use rten_simd::f16;
use safetensors::tensor::{Dtype, Metadata, SafeTensors};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result, vocabulary};

/// The files that a checkpoint's folder usually has; see [`Checkpoint::gather`].
pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
/// Stands in for the weights, and names the files that they are split into.
const INDEX: &str = "model.safetensors.index.json";

/// Far past any encoder's sizes, and small enough that their products cannot overflow.
const MAX_SIZE: usize = 1 << 20;
const KINDS: [&str; 4] = ["bert", "roberta", "xlm-roberta", "camembert"];
pub(crate) const WORD_EMBEDDINGS: &str = "embeddings.word_embeddings.weight";

pub(crate) fn read_text(file: &Path) -> Result<String> {
    let text = std::fs::read_to_string(file).map_err(|cause| Error::new(file, cause))?;
    Ok(text.strip_prefix('\u{feff}').map(String::from).unwrap_or(text))
}

pub(crate) fn read_json<T: DeserializeOwned>(file: &Path) -> Result<T> {
    serde_json::from_str(&read_text(file)?).map_err(|cause| Error::new(file, cause))
}

/// The sizes in `config.json`. What it leaves out is as in BERT.
#[derive(Clone, Deserialize)]
#[serde(default)]
pub(crate) struct Config {
    model_type: String,
    hidden_act: String,
    position_embedding_type: String,
    is_decoder: bool,
    pad_token_id: Option<u16>,
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: usize,
    pub layer_norm_eps: f32,
    /// The text of `tokenizer.json`, or one made from the files that stand in for it.
    #[serde(skip)]
    pub tokenizer: Arc<str>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            model_type: "bert".into(),
            hidden_act: "gelu".into(),
            position_embedding_type: "absolute".into(),
            is_decoder: false,
            pad_token_id: None,
            vocab_size: 30522,
            hidden_size: 768,
            intermediate_size: 3072,
            num_hidden_layers: 12,
            num_attention_heads: 12,
            max_position_embeddings: 512,
            type_vocab_size: 2,
            layer_norm_eps: 1e-12,
            tokenizer: Arc::default(),
        }
    }
}

impl Config {
    fn read(file: &Path) -> Result<Self> {
        let config: Self = read_json(file)?;
        config.fault().map_or(Ok(config), |fault| Err(Error::new(file, fault)))
    }

    fn fault(&self) -> Option<String> {
        let Self { model_type, hidden_act, position_embedding_type, .. } = self;
        let sizes = [
            self.hidden_size,
            self.intermediate_size,
            self.num_hidden_layers,
            self.num_attention_heads,
            self.type_vocab_size,
            self.positions().len().saturating_sub(7),
        ];
        Some(if !KINDS.contains(&model_type.as_str()) {
            format!("the model is a {model_type}; choose one of the kinds {}", KINDS.join(", "))
        } else if hidden_act != "gelu" {
            format!("the activation is {hidden_act}, and only gelu can be run")
        } else if position_embedding_type != "absolute" {
            format!(
                "the positions are {position_embedding_type}, and only absolute ones can be run"
            )
        } else if self.is_decoder {
            "the model is a decoder".into()
        } else if sizes.iter().any(|size| !(1..=MAX_SIZE).contains(size))
            || !self.hidden_size.is_multiple_of(self.num_attention_heads)
        {
            "these sizes make no network".into()
        } else {
            return None;
        })
    }

    /// The rows of the position table that are in use. RoBERTa's start after its padding index.
    pub fn positions(&self) -> Range<usize> {
        let after_padding = usize::from(self.pad_token_id.unwrap_or(1)) + 1;
        (if self.model_type == "bert" { 0 } else { after_padding })..self.max_position_embeddings
    }
}

/// The files that the index names.
fn shard_names(folder: &Path) -> Result<BTreeSet<String>> {
    #[derive(Deserialize)]
    struct Index {
        weight_map: HashMap<String, String>,
    }
    let file = folder.join(INDEX);
    let names = BTreeSet::from_iter(read_json::<Index>(&file)?.weight_map.into_values());
    // The names go into paths and addresses.
    let is_plain = |name: &str| {
        name.ends_with(".safetensors")
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    match names.iter().find(|name| !is_plain(name)) {
        Some(name) => Err(Error::new(&file, format!("{name:?} is no file of weights beside it"))),
        None => Ok(names),
    }
}

/// A file of weights.
struct Shard {
    map: Mmap,
    metadata: Metadata,
    data_start: usize,
}

impl Shard {
    fn open(file: &Path) -> Result<Self> {
        let handle = File::open(file).map_err(|cause| Error::new(file, cause))?;
        // SAFETY: checkpoints are replaced by renaming, so the mapped bytes do not change.
        let map = unsafe { Mmap::map(&handle) }.map_err(|cause| Error::new(file, cause))?;
        if map.starts_with(b"version https://git-lfs") {
            return Err(Error::new(file, "it only points to the weights; run `git lfs pull`"));
        }
        let (header, metadata) = SafeTensors::read_metadata(&map).map_err(|cause| {
            Error::new(file, format!("it is damaged or cut short ({cause}); get it again"))
        })?;
        Ok(Self { map, metadata, data_start: size_of::<u64>() + header })
    }
}

/// A checkpoint whose weights are mapped, but not yet read.
pub struct Checkpoint {
    pub(crate) folder: PathBuf,
    pub(crate) config: Config,
    config_text: String,
    /// The weights, or their index.
    weights: PathBuf,
    shards: Vec<Shard>,
    /// What a task's head puts before the encoder's names, such as `roberta.`.
    prefix: String,
}

impl Checkpoint {
    /// Asks `has` for each file that the checkpoint in `folder` needs, which may fetch it first.
    /// The weights come last, and only for a model that can be run. BERT's `vocab.txt` can stand in
    /// for the tokenizer, and the weights may be split into shards.
    pub fn gather(
        folder: &Path,
        mut has: impl FnMut(&str) -> std::result::Result<bool, String>,
    ) -> std::result::Result<(), String> {
        let lacks = |file: &str| {
            let (folder, files) = (folder.display(), FILES.join(", "));
            Err(format!("{folder} lacks {file}; Transformers' save_pretrained writes {files}"))
        };
        if !has(FILES[0])? {
            return lacks(FILES[0]);
        }
        let config = Config::read(&folder.join(FILES[0])).map_err(|error| error.to_string())?;
        if !has(FILES[1])? {
            if config.model_type != "bert" || !has(vocabulary::WORDS)? {
                return lacks(FILES[1]);
            }
            has(vocabulary::SETTINGS)?;
        }
        if has(FILES[2])? {
            return Ok(());
        } else if !has(INDEX)? {
            return lacks("model.safetensors, and pytorch_model.bin is not read");
        }
        for shard in shard_names(folder).map_err(|error| error.to_string())? {
            if !has(&shard)? {
                return lacks(&shard);
            }
        }
        Ok(())
    }

    /// Opens a folder that has all that [`Checkpoint::gather`] asks for.
    pub fn open(folder: &Path) -> Result<Self> {
        let [settings, tokenizer, mut weights] = FILES.map(|file| folder.join(file));
        let (mut config, config_text) = (Config::read(&settings)?, read_text(&settings)?);
        config.tokenizer = match !tokenizer.exists() && folder.join(vocabulary::WORDS).exists() {
            true => vocabulary::tokenizer(folder)?.into(),
            false => read_text(&tokenizer)?.into(),
        };
        let shards = if weights.exists() || !folder.join(INDEX).exists() {
            vec![Shard::open(&weights)?]
        } else {
            weights = folder.join(INDEX);
            let names = shard_names(folder)?.into_iter();
            names.map(|name| Shard::open(&folder.join(name))).collect::<Result<_>>()?
        };
        let mut names = shards.iter().flat_map(|shard| shard.metadata.offset_keys());
        let prefix = names.find_map(|name| name.strip_suffix(WORD_EMBEDDINGS).map(String::from));
        let (folder, prefix) = (folder.to_owned(), prefix.unwrap_or_default());
        Ok(Self { folder, config, config_text, weights, shards, prefix })
    }

    /// The number of layers.
    pub fn depth(&self) -> usize {
        self.config.num_hidden_layers
    }

    /// Samples from all over the weights, and then the settings and the tokenizer: enough to tell
    /// checkpoints apart without reading them whole.
    pub fn samples(&self) -> impl Iterator<Item = &[u8]> {
        let parts = self.shards.iter().flat_map(|Shard { map, data_start, .. }| {
            map[*data_start..].chunks(map.len().div_ceil(256))
        });
        let texts = [self.config_text.as_bytes(), self.config.tokenizer.as_bytes()];
        parts.map(|part| &part[..part.len().min(1024)]).chain(texts)
    }

    pub(crate) fn error(&self, message: String) -> Error {
        Error::new(&self.weights, message)
    }

    pub(crate) fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let name = format!("{}{name}", self.prefix);
        // The first BERT checkpoints kept TensorFlow's names.
        let old = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let find = |(at, Shard { metadata, .. }): (usize, &Shard)| {
            Some((at, metadata.info(&name).or_else(|| metadata.info(&old))?.clone()))
        };
        let (shard, info) = (self.shards.iter().enumerate().find_map(find))
            .ok_or_else(|| self.error(format!("it lacks the tensor {name}")))?;
        let (dtype, found) = (info.dtype, &info.shape);
        if found != shape {
            return Err(self.error(format!("{name} is {found:?}, but {} says {shape:?}", FILES[0])));
        }
        if !matches!(dtype, Dtype::F32 | Dtype::F16 | Dtype::BF16) {
            return Err(self.error(format!("{name} is {dtype}, not F32, F16 or BF16")));
        }
        Ok(Tensor { shard, start: self.shards[shard].data_start + info.data_offsets.0, dtype })
    }

    /// Fills `out` with a tensor's row of that length.
    pub(crate) fn read_row(&self, tensor: Tensor, row: usize, out: &mut [f32]) {
        let bytes = &self.shards[tensor.shard].map
            [tensor.start + row * out.len() * tensor.dtype.bitsize() / 8..];
        fn convert<const N: usize>(bytes: &[u8], out: &mut [f32], value: impl Fn([u8; N]) -> f32) {
            out.iter_mut().zip(bytes.as_chunks().0).for_each(|(out, bytes)| *out = value(*bytes));
        }
        match tensor.dtype {
            Dtype::F16 => convert(bytes, out, |b| f16::from_bits(u16::from_le_bytes(b)).to_f32()),
            Dtype::BF16 => convert(bytes, out, |[low, high]| f32::from_le_bytes([0, 0, low, high])),
            _ => convert(bytes, out, f32::from_le_bytes),
        }
    }

    pub(crate) fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        let (tensor, mut values) = (self.tensor(name, &[length])?, vec![0.0; length]);
        self.read_row(tensor, 0, &mut values);
        Ok(values)
    }
}

/// Where a tensor of a known shape lies in its checkpoint.
#[derive(Clone, Copy)]
pub(crate) struct Tensor {
    shard: usize,
    start: usize,
    dtype: Dtype,
}
