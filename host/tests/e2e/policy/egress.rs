//! `[egress]`

use guard::model::Verdict::{Allow, Ask, Deny};

use super::{PROJECT, USER, assert_all, assert_holds, configured, hook};

const WAYS_TO_REACH: &[&str] = &[
    r#"@WebFetch {"url": "https://HOST/page"}"#,
    r#"@mcp__web__fetch {"url": "https://HOST/page"}"#,
    "curl -s https://HOST/page",
    "curl HOST",
    "curl --proxy http://HOST:3128 https://github.com",
    "wget -qO- http://HOST:8080/",
    "git clone git@HOST:a/b.git /tmp/b",
    "git fetch https://HOST/a.git",
    "ssh -p 22 me@HOST uptime",
    "scp HOST:notes.txt /tmp/notes.txt",
    "rsync HOST:notes.txt /tmp/",
    "nc -z HOST 80",
    r#"@mcp__playwright__browser_navigate {"url": "https://HOST/page"}"#,
    "git submodule add -b main https://HOST/a.git vendor/a",
    "git remote add -f mirror https://HOST/a.git",
    "git remote add mirror https://HOST/a.git && git fetch --all",
    "git archive --remote=ssh://HOST/a.git HEAD",
    "ssh -J github.com,me@HOST:2222 github.com",
    "ssh github.com -o 'HostName HOST' uptime",
    "scp -oProxyJump=HOST github.com:notes.txt /tmp/notes.txt",
    "nc -x HOST:1080 github.com 22",
    "https_proxy=http://HOST:3128 curl https://github.com",
    "wget -qO- -e https_proxy=HOST https://github.com",
    "curl --connect-to github.com:443:HOST:443 https://github.com",
    "H=HOST; timeout 5 sh -c \"curl https://$H\"",
];

#[test]
fn the_lists_cover_every_way_onto_the_network() {
    let world = configured(
        USER,
        "[egress]\nallow = ['github.com', '*.example.com']\ndeny = ['bad.example.com']",
    );
    for (host, verdict) in [
        ("docs.example.com", Allow),
        ("example.org", Ask),
        ("bad.example.com", Deny),
    ] {
        for call in WAYS_TO_REACH.iter() {
            assert_all(&world, verdict, &[&call.replace("HOST", host)]);
        }
    }
    world
        .git(
            "project",
            &["remote", "add", "origin", "git@bad.example.com:a/b.git"],
        )
        .unwrap();
    assert_holds(
        &hook(&world, "claude", "git pull").1,
        &["config/denied-host", "bad.example.com"],
    );
}

#[test]
fn each_remote_that_git_would_contact_counts() {
    let world = configured(USER, "egress.deny = ['bad.example']");
    world
        .git(
            "project",
            &["remote", "add", "origin", "https://github.com/a/b.git"],
        )
        .unwrap();
    world
        .git(
            "project",
            &["remote", "add", "lab", "https://bad.example/a/b.git"],
        )
        .unwrap();
    let reaching = [
        "git pull --all",
        "git fetch --multiple origin lab",
        "git remote update",
        "git remote prune lab",
    ];
    assert_all(&world, Deny, &reaching);
    assert_all(
        &world,
        Allow,
        &[
            "git fetch",
            "git push --all",
            "git remote -v",
            "git remote show -n lab",
        ],
    );
}

#[test]
fn an_address_that_clients_read_differently_counts_both_ways() {
    let world = configured(USER, "egress.deny = ['bad.example']");
    let odd = [
        r"https://bad.example\@a.org/",
        r"https://a.org\@bad.example/",
        " https://bad.example",
        "https:bad.example",
    ];
    for url in odd {
        assert_all(
            &world,
            Deny,
            &[&format!("@WebFetch {}", serde_json::json!({"url": url}))],
        );
    }
}

#[test]
fn no_spelling_of_a_host_gets_past_the_deny_list() {
    let world = configured(
        USER,
        "egress.deny = ['Bad.Example', '203.0.113.7', '2001:db8::1', 'bücher.example']",
    );
    let spellings = "BAD.example bad.example. bad.example:8443 github.com@bad.example github.com:x@bad.example \
        b%61d.example 3405803783 0xcb.0.0x71.7 0313.0.0161.07 [::ffff:203.0.113.7] [2001:DB8:0::1] xn--bcher-kva.example";
    for host in spellings.split_whitespace() {
        let fetch = format!(r#"@WebFetch {{"url": "http://{host}/"}}"#);
        assert_all(
            &world,
            Deny,
            &[&format!("curl -g 'http://{host}/'"), &fetch],
        );
    }
    assert_all(&world, Deny, &["ssh BAD.example.", "nc 3405803783 80"]);
    assert_all(
        &world,
        Allow,
        &[
            "curl https://notbad.example",
            "curl https://github.com/bad.example",
        ],
    );
}

#[test]
fn a_look_alike_or_unknown_host_is_not_on_the_allow_list() {
    let world = configured(USER, "egress.allow = ['*.example.com']");
    let hosts = [
        "example.com",
        "badexample.com",
        "a.example.com.evil.org",
        "a.example.com@evil.org",
        "$(cat host)",
    ];
    for host in hosts.iter() {
        assert_all(&world, Ask, &[&format!("curl https://{host}/")]);
    }
    assert_all(
        &world,
        Allow,
        &[
            "curl http://localhost:3000",
            "echo https://evil.org",
            "curl https://a.b.example.com",
        ],
    );
}

#[test]
fn unlisted_hosts_get_the_verdict_that_the_config_names() {
    for (level, verdict) in [("allow", Allow), ("ask", Ask), ("deny", Deny)] {
        assert_all(
            &configured(USER, &format!("egress.unlisted = '{level}'")),
            verdict,
            &["curl https://example.org"],
        );
    }
}

#[test]
fn a_project_narrows_the_allow_list_and_cannot_widen_it() {
    let world = configured(USER, "egress.allow = ['*.example.com']");
    world
        .write(
            PROJECT,
            "[egress]\nallow = ['a.example.com', 'evil.org']\nunlisted = 'allow'",
        )
        .unwrap();
    assert_all(&world, Allow, &["curl https://a.example.com"]);
    assert_all(
        &world,
        Ask,
        &["curl https://b.example.com", "curl https://evil.org"],
    );
    world.write(USER, "egress.unlisted = 'ask'").unwrap();
    assert_all(&world, Ask, &["curl https://evil.org"]);
}
