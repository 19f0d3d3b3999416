use rules_sdk::matches_any;

/// Whether the word fits one word of a pattern, whose alternatives stand apart by `|` and may hold `*`.
pub fn matches_alternatives(alternatives: &str, word: &str) -> bool {
    alternatives
        .split('|')
        .any(|alternative| matches_any(&[alternative], word))
}

/// Whether an endpoint, given as a URL, a `host:port` or an image name, is on this machine.
pub fn is_loopback(endpoint: &str) -> bool {
    let address = endpoint
        .split_once("://")
        .map_or(endpoint, |(_, rest)| rest);
    let authority = address.split(['/', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    let name = host.split(':').next().unwrap_or_default();
    host.starts_with("[::1]")
        || matches_any(
            &[
                "localhost",
                "*.localhost",
                "0.0.0.0",
                "host.docker.internal",
                "localstack",
                "*localhost.localstack.cloud",
            ],
            name,
        )
        || (name.starts_with("127.")
            && name
                .bytes()
                .all(|byte| byte == b'.' || byte.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_only_starts_like_loopback_is_another_host() {
        for endpoint in [
            "http://localhost:4566",
            "127.0.0.1:5000/app",
            "http://user@[::1]:80/",
        ] {
            assert!(is_loopback(endpoint), "{endpoint}");
        }
        for endpoint in [
            "localhost.example.com",
            "http://127.0.0.1.example.com",
            "http://localhost:1@example.com",
        ] {
            assert!(!is_loopback(endpoint), "{endpoint}");
        }
    }
}
