//! Tokens and keys that can be recognised by their shape.

use std::ops::Range;

use super::keys::key_parts;

const SHORTEST_TOKEN: usize = 20;

/// How many characters follow the start of an AWS key's id.
const AWS_KEY_LENGTH: usize = 16;

pub(crate) const GITHUB_TOKENS: &[&str] = &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"];
pub(crate) const GITLAB_TOKENS: &[&str] = &["glpat-", "glrt-", "gldt-"];

/// How a token starts, and the least number of characters that follow.
const SHAPES: &[(&[&str], usize)] = &[
    (GITHUB_TOKENS, 20),
    (GITLAB_TOKENS, 20),
    (
        &[
            "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-",
        ],
        16,
    ),
    (
        &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"],
        16,
    ),
    (
        &[
            "sk-",
            "xai-",
            "gsk_",
            "pplx-",
            "GOCSPX-",
            "ya29.",
            "hvs.",
            "sbp_",
            "sb_secret_",
            "tskey-",
            "lin_api_",
            "ntn_",
            "pul-",
            "nfp_",
            "dp.pt.",
            "dp.st.",
            "dckr_pat_",
        ],
        20,
    ),
    (
        &[
            "AIza",
            "npm_",
            "hf_",
            "r8_",
            "pypi-",
            "rubygems_",
            "dop_v1_",
            "doo_v1_",
            "shpat_",
            "shpss_",
            "sntrys_",
            "SG.",
            "ATATT",
            "AGE-SECRET-KEY-",
        ],
        30,
    ),
];

/// Whether the text holds a token or key of a well-known shape.
pub fn holds_token(text: &str) -> bool {
    words(text).any(|word| is_token(&text[word])) || !key_parts(text).is_empty()
}

/// Each run of the characters that names and tokens are made of.
pub(super) fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text.as_bytes()[end..].iter().position(is_inside)?;
        end = start
            + text.as_bytes()[start..]
                .iter()
                .take_while(|byte| is_inside(byte))
                .count();
        Some(start..end)
    })
}

pub(super) fn is_token(word: &str) -> bool {
    let word = word.trim_matches(['.', '-']);
    if word.len() < SHORTEST_TOKEN {
        return false;
    }
    let is_aws_key = after_start(&["AKIA", "ASIA"], word).is_some_and(|rest| {
        rest.len() == AWS_KEY_LENGTH
            && rest
                .bytes()
                .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    });
    let is_web_token = word.starts_with("eyJ") && word.contains(".eyJ");
    let has_shape = |&(starts, least): &(&[&str], usize)| {
        after_start(starts, word).is_some_and(|rest| rest.len() >= least && looks_random(rest))
    };
    is_aws_key || is_web_token || SHAPES.iter().any(has_shape)
}

/// The rest of a word that starts in one of these ways.
fn after_start<'a>(starts: &[&str], word: &'a str) -> Option<&'a str> {
    starts.iter().find_map(|start| word.strip_prefix(start))
}

/// A name such as `npm_config_fetch_retry_maxtimeout` is made of short words.
fn looks_random(text: &str) -> bool {
    let is_mixed =
        |part: &str| part.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
    text.split(['-', '_', '.'])
        .any(|part| part.len() >= 16 || (part.len() >= 10 && is_mixed(part)))
}
