//! Each provider's way of saying whether and when a refused request may be sent again.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::llm::messages::Retry;

pub(super) fn advice_in(headers: &HeaderMap, body: &Value) -> Retry {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    // Google's OpenAI-compatible endpoint puts its error in a list.
    let error = &body.get(0).unwrap_or(body)["error"];
    // OpenAI answers 429 for an empty account too.
    if header("x-should-retry") == Some("false") || error["code"] == "insufficient_quota" {
        return Retry::Never;
    }
    let number = |name, unit: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok();
    let until = |time: SystemTime| time.duration_since(SystemTime::now()).unwrap_or_default();
    let duration = |text: &str| humantime::parse_duration(text).ok();

    let standard =
        || number("retry-after", 1.0).or_else(|| httpdate::parse_http_date(header("retry-after")?).ok().map(until));
    let of_gemini = || error["details"].as_array()?.iter().find_map(|detail| duration(detail["retryDelay"].as_str()?));
    let of_openai = || {
        let resets = ["requests", "tokens"].map(|limit| {
            let is_spent = error["type"] == limit || header(&format!("x-ratelimit-remaining-{limit}")) == Some("0");
            duration(header(&format!("x-ratelimit-reset-{limit}"))?).filter(|_| is_spent)
        });
        resets.into_iter().flatten().max()
    };
    let of_openrouter = || {
        let reset = header("x-ratelimit-reset").or(error["metadata"]["headers"]["X-RateLimit-Reset"].as_str())?;
        UNIX_EPOCH
            .checked_add(Duration::from_millis(reset.parse().ok()?))
            .filter(|time| *time > SystemTime::now())
            .map(until)
    };
    let wait = number("retry-after-ms", 0.001).or_else(standard).or_else(of_gemini).or_else(of_openai);
    wait.or_else(of_openrouter).map_or(Retry::Unsaid, Retry::After)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn advice(headers: &[(&str, &str)], body: Value) -> Retry {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        advice_in(&headers, &body)
    }

    fn after(millis: u64) -> Retry {
        Retry::After(Duration::from_millis(millis))
    }

    #[test]
    fn retry_after_is_a_number_or_a_date() {
        let of = |name, value| advice(&[(name, value)], Value::Null);
        assert_eq!([of("retry-after", "7"), of("retry-after-ms", "2500")], [after(7000), after(2500)]);
        assert_eq!(of("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"), after(0));
        assert!(matches!(of("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"), Retry::After(it) if it.as_secs() > 60));
        assert_eq!(["-1", "soon", "1e99"].map(|value| of("retry-after", value)), [Retry::Unsaid; 3]);
    }

    #[test]
    fn each_provider_is_understood() {
        let gemini = json!({ "error": { "details": [{ "violations": [] }, { "retryDelay": "34.5s" }] } });
        assert_eq!([advice(&[], json!([gemini])), advice(&[], gemini)], [after(34_500); 2]);

        let limits = [("x-ratelimit-reset-requests", "6m0s"), ("x-ratelimit-reset-tokens", "820ms")];
        assert_eq!(advice(&limits, json!({ "error": { "type": "tokens" } })), after(820));
        assert_eq!(advice(&[limits[0], ("x-ratelimit-remaining-requests", "0")], Value::Null), after(360_000));
        assert_eq!(advice(&limits, json!({ "error": { "type": "server_error" } })), Retry::Unsaid);

        let openrouter = json!({ "error": { "metadata": { "headers": { "X-RateLimit-Reset": "4102444800000" } } } });
        assert!(matches!(advice(&[], openrouter), Retry::After(it) if it.as_secs() > 60));

        assert_eq!(advice(&[("x-should-retry", "false"), ("retry-after", "1")], Value::Null), Retry::Never);
        assert_eq!(advice(&[], json!({ "error": { "code": "insufficient_quota" } })), Retry::Never);
    }
}
