//! The providers of models that are known by name.

/// The shape of a service's requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    OpenAi,
    Anthropic,
    Gemini,
    Ollama,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Provider {
    pub name: &'static str,
    pub dialect: Dialect,
    /// `None` for one that has to be looked for.
    pub base_url: Option<&'static str>,
    /// Where its key usually is. It needs none if there are none.
    pub variables: &'static [&'static str],
}

const fn hosted(name: &'static str, base_url: &'static str, variables: &'static [&'static str]) -> Provider {
    Provider { name, dialect: Dialect::OpenAi, base_url: Some(base_url), variables }
}

impl Provider {
    pub const ALL: &[Self] = &[
        hosted("openai", "https://api.openai.com/v1", &["OPENAI_API_KEY"]),
        Self {
            dialect: Dialect::Anthropic,
            ..hosted("anthropic", "https://api.anthropic.com/v1", &["ANTHROPIC_API_KEY"])
        },
        Self {
            dialect: Dialect::Gemini,
            ..hosted(
                "gemini",
                "https://generativelanguage.googleapis.com/v1beta",
                &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            )
        },
        hosted("groq", "https://api.groq.com/openai/v1", &["GROQ_API_KEY"]),
        hosted("xai", "https://api.x.ai/v1", &["XAI_API_KEY"]),
        hosted("openrouter", "https://openrouter.ai/api/v1", &["OPENROUTER_API_KEY"]),
        hosted("glm", "https://api.z.ai/api/paas/v4", &["ZAI_API_KEY", "GLM_API_KEY"]),
        Self { dialect: Dialect::Ollama, ..hosted("ollama", "http://127.0.0.1:11434", &[]) },
        Self { name: "local", dialect: Dialect::OpenAi, base_url: None, variables: &[] },
    ];

    /// The provider and the name in `ollama:qwen3:8b`, `local` or `qwen3:8b`.
    pub fn named_in(model: &str) -> (Option<&'static Self>, &str) {
        let (first, rest) = model.split_once(':').unwrap_or((model, ""));
        match Self::ALL.iter().find(|provider| provider.name.eq_ignore_ascii_case(first.trim())) {
            Some(provider) => (Some(provider), rest.trim()),
            None => (None, model.trim()),
        }
    }
}
