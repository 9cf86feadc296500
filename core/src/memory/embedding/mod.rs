//! Turns texts into vectors that lie close together when the texts mean much the same.

mod api;
#[cfg(feature = "local-embeddings")]
mod local;

use crate::authorities::Authorities;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Config, clip};

/// Sentence models read no further than about this.
const MAX_TEXT_CHARS: usize = 2000;

/// Damps the mean of few vectors, which says more about those entries than about what all have in common.
const MEAN_DAMPING: f32 = 50.0;

/// A byte for each dimension: the direction is all that counts, and a search reads every vector.
pub(super) struct Vector(pub Vec<u8>);

pub(crate) struct Embedder {
    model: String,
    backend: Backend,
}

enum Backend {
    Api(api::Api),
    #[cfg(feature = "local-embeddings")]
    Local(Box<local::Local>),
}

impl Embedder {
    /// `None` if the options ask for none.
    pub fn of(config: &Config) -> Result<Option<Self>> {
        let invalid = |message: &str| Err(Error::new(ErrorCode::InvalidConfig, message));
        match (&config.embeddings_base_url, &config.embeddings_model, &config.embeddings_folder) {
            (Some(_), _, Some(_)) => invalid("embeddings_base_url and embeddings_folder cannot both be set"),
            (Some(_), None, _) => invalid("embeddings_base_url needs embeddings_model"),
            (Some(url), Some(model), _) => {
                let api = api::Api::new(url, config.embeddings_api_key.clone(), Authorities::of(config)?)?;
                Ok(Some(Self { model: model.clone(), backend: Backend::Api(api) }))
            }
            #[cfg(feature = "local-embeddings")]
            (.., Some(folder)) => Ok(Some(Self {
                model: folder.display().to_string(),
                backend: Backend::Local(local::Local::new(folder).into()),
            })),
            #[cfg(not(feature = "local-embeddings"))]
            (.., Some(_)) => invalid("embeddings_folder needs a build with the feature `local-embeddings`"),
            _ => Ok(None),
        }
    }

    /// Vectors of different models cannot be compared.
    pub(super) fn model(&self) -> &str {
        &self.model
    }

    /// One for each text.
    pub(super) fn embed(&self, texts: &[String]) -> Result<Vec<Vector>> {
        let texts: Vec<_> = texts.iter().map(|text| clip(text, MAX_TEXT_CHARS)).collect();
        let vectors = match &self.backend {
            Backend::Api(api) => api.embed(&self.model, &texts)?,
            #[cfg(feature = "local-embeddings")]
            Backend::Local(local) => local.embed(texts)?,
        };
        Ok(vectors.iter().map(|vector| quantize(vector)).collect())
    }
}

fn quantize(vector: &[f32]) -> Vector {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, part| part.abs().max(largest));
    Vector(vector.iter().map(|part| ((part / largest * 127.0).round() as i8).cast_unsigned()).collect())
}

impl Vector {
    /// Subtracts the mean of `others`, so that many similar entries do not crowd out the one that is meant.
    pub fn centered(&self, others: &[Vec<u8>]) -> Self {
        let unit = |bytes: &[u8]| {
            let parts = bytes.iter().map(|part| f32::from(part.cast_signed()));
            let length = parts.clone().map(|part| part * part).sum::<f32>().sqrt().max(1.0);
            Vec::from_iter(parts.map(|part| part / length))
        };
        let (mut own, count) = (unit(&self.0), others.len() as f32 + MEAN_DAMPING);
        for other in others {
            own.iter_mut().zip(unit(other)).for_each(|(own, other)| *own -= other / count);
        }
        quantize(&own)
    }
}

pub(super) fn cosine_similarity(one: &[u8], other: &[u8]) -> f64 {
    let dot = |one: &[u8], other: &[u8]| {
        let products = one.iter().zip(other).map(|(a, b)| i32::from(a.cast_signed()) * i32::from(b.cast_signed()));
        f64::from(products.fold(0, i32::wrapping_add))
    };
    dot(one, other) / (dot(one, one) * dot(other, other)).sqrt().max(1.0)
}
