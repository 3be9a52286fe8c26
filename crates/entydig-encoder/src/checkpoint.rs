//! A model's folder, as the Transformers library saves it.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use rten_simd::f16;
use safetensors::tensor::{Dtype, Metadata, SafeTensors};
use serde::Deserialize;

use crate::{Error, Result};

/// The files that a checkpoint's folder must have.
pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

const KINDS: [&str; 4] = ["bert", "roberta", "xlm-roberta", "camembert"];
pub(crate) const WORD_EMBEDDINGS: &str = "embeddings.word_embeddings.weight";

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
        }
    }
}

impl Config {
    fn read(file: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(file).map_err(|cause| Error::new(file, cause))?;
        let config: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| Error::new(file, cause))?;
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
        } else if sizes.contains(&0) || !self.hidden_size.is_multiple_of(self.num_attention_heads) {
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

/// A checkpoint whose weights are mapped, but not yet read.
pub struct Checkpoint {
    pub(crate) folder: PathBuf,
    pub(crate) config: Config,
    map: Mmap,
    metadata: Metadata,
    data_start: usize,
    /// What a task's head puts before the encoder's names, such as `roberta.`.
    prefix: String,
}

impl Checkpoint {
    /// Opens a folder that has the [`FILES`].
    pub fn open(folder: &Path) -> Result<Self> {
        let config = Config::read(&folder.join(FILES[0]))?;
        let file = folder.join(FILES[2]);
        let handle = File::open(&file).map_err(|cause| Error::new(&file, cause))?;
        // SAFETY: checkpoints are replaced by renaming, so the mapped bytes do not change.
        let map = unsafe { Mmap::map(&handle) }.map_err(|cause| Error::new(&file, cause))?;
        let (header, metadata) = SafeTensors::read_metadata(&map).map_err(|cause| {
            Error::new(&file, format!("it is damaged or cut short ({cause}); get it again"))
        })?;
        let names = metadata.offset_keys();
        let prefix = names.iter().find_map(|name| name.strip_suffix(WORD_EMBEDDINGS));
        let (folder, prefix) = (folder.to_owned(), prefix.unwrap_or_default().to_owned());
        Ok(Self { folder, config, map, metadata, data_start: size_of::<u64>() + header, prefix })
    }

    /// The number of layers.
    pub fn depth(&self) -> usize {
        self.config.num_hidden_layers
    }

    /// Samples from all over the weights, to tell checkpoints apart without reading them whole.
    pub fn samples(&self) -> impl Iterator<Item = &[u8]> {
        let parts = self.map[self.data_start..].chunks(self.map.len().div_ceil(256));
        parts.map(|part| &part[..part.len().min(1024)])
    }

    pub(crate) fn error(&self, message: String) -> Error {
        Error::new(&self.folder.join(FILES[2]), message)
    }

    pub(crate) fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let name = format!("{}{name}", self.prefix);
        // The first BERT checkpoints kept TensorFlow's names.
        let old = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let info = (self.metadata.info(&name).or_else(|| self.metadata.info(&old)))
            .ok_or_else(|| self.error(format!("it lacks the tensor {name}")))?;
        let (dtype, found) = (info.dtype, &info.shape);
        if found != shape {
            return Err(self.error(format!("{name} is {found:?}, but {} says {shape:?}", FILES[0])));
        }
        if !matches!(dtype, Dtype::F32 | Dtype::F16 | Dtype::BF16) {
            return Err(self.error(format!("{name} is {dtype}, not F32, F16 or BF16")));
        }
        Ok(Tensor { start: self.data_start + info.data_offsets.0, dtype })
    }

    /// Fills `out` with a tensor's row of that length.
    pub(crate) fn read_row(&self, tensor: Tensor, row: usize, out: &mut [f32]) {
        let bytes = &self.map[tensor.start + row * out.len() * tensor.dtype.bitsize() / 8..];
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
    start: usize,
    dtype: Dtype,
}
