use super::redact;

#[test]
fn each_spelling_of_a_secret_is_blanked() {
    let token = ["ghp", &"a1B2".repeat(9)].join("_");
    let spellings = [
        "API_KEY=% make",
        "export DB_PASSWORD='%'",
        "tool --password % --verbose",
        "curl -H 'Authorization: Bearer %' -H \"X-Api-Key: %\"",
        "curl -u admin:% 'https://example.com/?a=1&access_token=%&b=2'",
        "psql postgres://app:%@db/app",
        "mysql -h ldap01 -u root -p% app",
        r#"{"user": "é", "clientSecret": "%"}"#,
        "aws configure set aws_secret_access_key %",
        "curl https://hooks.slack.com/services/%",
        "openssl enc -pass pass:% -in a; keytool -storepass % -list; ldapsearch -w % uid=a",
        "npm config set //npm.example.com/:_authToken %",
        "curl -b '%' https://example.com; tool -password %",
        "echo % | docker login -u a --password-stdin",
    ];
    for spelling in spellings {
        assert_eq!(
            redact(&spelling.replace('%', "hunter2")),
            spelling.replace('%', "[redacted]")
        );
    }
    assert_eq!(
        redact(&format!("echo {token} | tool")),
        "echo [redacted] | tool"
    );
}

#[test]
fn a_key_is_blanked_and_what_follows_its_header_is_not() {
    let (header, row) = ("-----BEGIN RSA PRIVATE KEY-----", "MIIE+a/1".repeat(8));
    for newline in ["\n", "\r\n", "\\n", "\\r\\n", "\n    ", " ", "' '"] {
        let key = [
            header,
            &row,
            "Tail==",
            "=Tail",
            "-----END RSA PRIVATE KEY-----",
        ]
        .join(newline);
        assert!(
            !["MIIE", "Tail"]
                .iter()
                .any(|part| redact(&key).contains(part)),
            "{}",
            redact(&key)
        );
    }
    assert_eq!(redact(&format!("{row}\n")), "[redacted]\n");
    assert_eq!(
        redact(&format!("grep -e '{header}' a\ntouch b")),
        "grep -e '[redacted]-----' a\ntouch b"
    );
}

#[test]
fn a_short_body_is_blanked_without_a_footer() {
    let header = "-----BEGIN PRIVATE KEY-----";
    for body in ["MIIE", "MIIEvQIBADANBgkq", "b3BlbnNzaC1rZXk=", "abc123"] {
        for (newline, end) in [
            ("\n", ""),
            ("\r\n", "\r\nls"),
            ("\\n", "\" > key"),
            (" ", "'"),
        ] {
            let expected = format!("[redacted]-----{newline}[redacted]{end}");
            assert_eq!(redact(&format!("{header}{newline}{body}{end}")), expected);
        }
    }
}

#[test]
fn no_command_hides_in_a_key() {
    let (header, footer) = ("-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----");
    let long_path = format!("/home/dev/Documents/{}", "a".repeat(44));
    let commands = [
        "reboot",
        "rm x",
        "/sbin/halt",
        "DROP TABLE users",
        "HOME=/etc",
        "Stop-Computer",
        &long_path,
    ];
    for command in commands {
        for separator in ["\n", "; ", "' && ", " | ", " "] {
            for body in [String::new(), format!("\n{}", "MIIE+a/1".repeat(8))] {
                let text = format!("{header}{body}{separator}{command}{separator}{footer}");
                assert!(
                    redact(&text).contains(command) && !redact(&text).contains("MIIE"),
                    "{}",
                    redact(&text)
                );
            }
        }
    }
}

#[test]
fn no_command_or_target_hides_in_a_value() {
    let texts = [
        "API_KEY=\"%$(touch a)\" make",
        "API_KEY=%$(reboot) make",
        "API_KEY=%`touch a` make",
        "API_KEY=%>notes.txt",
        "API_KEY= reboot",
        "echo \"password=\"; reboot; echo \"\"",
        "echo 'password='%;reboot;echo ''",
        "echo \"a\npassword=\"% && touch a; echo \"\"",
        "curl -u admin:%;reboot",
        "curl https://admin:%;reboot;@example.com",
        "mysql -u root -p production",
        "touch Bearer ~/Documents --token ../other",
        "touch echo ~/Documents | cat --password-stdin",
    ];
    for text in texts {
        assert_eq!(
            redact(&text.replace('%', "hunter2")),
            text.replace('%', "[redacted]")
        );
    }
}

#[test]
fn a_secret_with_spaces_or_operators_is_blanked_whole() {
    for (text, secret) in [
        ("PASSPHRASE='%' make", "correct horse battery"),
        ("DB_PASSWORD=\"%\"", "a;b&c|d>e`F1"),
        ("curl -b '%' example.com", "a=1; session=2"),
        ("CONNECTION_STRING='%'", "Server=db; User Id=app; Pwd=x"),
        ("psql 'postgres://app:%@db/app'", "a&b;c"),
        ("sh -c \"DB_PASSWORD=\\\"%\\\" make\"", "two words"),
        (
            "aws configure set aws_secret_access_key %",
            "/K7MDENG/bPxRfiCY",
        ),
        ("secret/db/password: %", "hunter2"),
    ] {
        assert_eq!(
            redact(&text.replace('%', secret)),
            text.replace('%', "[redacted]")
        );
    }
}

#[test]
fn a_rules_id_announces_no_secret() {
    for id in [
        "credentials/read-secret",
        "git/clean, credentials/print-token",
        "config/no_password",
    ] {
        for start in ["", "blocked by "] {
            assert_eq!(
                redact(&format!("{start}{id}: cat .env")),
                format!("{start}{id}: cat .env")
            );
            assert_eq!(
                redact(&format!("{start}{id}: TOKEN=abc make")),
                format!("{start}{id}: TOKEN=[redacted] make")
            );
        }
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    let texts = [
        "would print a secret: /home/dev/.env",
        "TOKEN=$(cat file) curl -H \"Authorization: Bearer $TOKEN\" http://localhost:3000/a@b",
        "mysql app; mkdir -p out && docker run -u 1000:1000 -p 80:80 image",
        "dbtool -u pg://qa.example.com; echo tests pass: yes | tee log; ffmpeg -pass 1",
        "echo `touch a` | docker login --password-stdin",
        "git checkout sk-learn-upgrade-for-the-pipeline",
    ];
    for text in texts {
        assert_eq!(redact(text), text);
    }
}
