//! A BERT sentence model with mean pooling, such as all-MiniLM-L6-v2, on the processor.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::BertModel;
use tokenizers::{Tokenizer, TruncationParams};

use crate::error::{Error, ErrorCode, Result};

const MAX_TOKENS: usize = 256;

type Fault = Box<dyn std::error::Error + Send + Sync>;

pub(super) struct Local {
    folder: PathBuf,
    loaded: OnceLock<Result<(Tokenizer, BertModel), String>>,
}

impl Local {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), loaded: OnceLock::new() }
    }

    pub fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>> {
        let failure = |why: String| {
            Error::new(ErrorCode::InvalidConfig, format!("the model in {} cannot be run: {why}", self.folder.display()))
        };
        let loaded = self.loaded.get_or_init(|| load(&self.folder).map_err(|fault| fault.to_string()));
        let (tokenizer, model) = loaded.as_ref().map_err(|why| failure(why.clone()))?;
        texts
            .into_iter()
            .map(|text| mean_of(text, tokenizer, model).map_err(|fault| failure(fault.to_string())))
            .collect()
    }
}

fn load(folder: &Path) -> Result<(Tokenizer, BertModel), Fault> {
    let read = |name: &str| fs::read(folder.join(name)).map_err(|error| format!("{name}: {error}"));
    let mut tokenizer = Tokenizer::from_bytes(read("tokenizer.json")?)?;
    tokenizer
        .with_padding(None)
        .with_truncation(Some(TruncationParams { max_length: MAX_TOKENS, ..Default::default() }))?;
    let weights = VarBuilder::from_buffered_safetensors(read("model.safetensors")?, DType::F32, &Device::Cpu)?;
    Ok((tokenizer, BertModel::load(weights, &serde_json::from_slice(&read("config.json")?)?)?))
}

fn mean_of(text: String, tokenizer: &Tokenizer, model: &BertModel) -> Result<Vec<f32>, Fault> {
    let tokens = Tensor::new(tokenizer.encode(text, true)?.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
    Ok(model.forward(&tokens, &tokens.zeros_like()?, None)?.squeeze(0)?.mean(0)?.to_vec1()?)
}
