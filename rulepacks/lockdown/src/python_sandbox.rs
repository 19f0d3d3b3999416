use rules_sdk::{Command, Fact, Finding, Rule, matches_any};

pub const RULE: Rule = Rule::deny("python-sandbox", check)
    .doc(
        "With python_sandbox on, inline Python and Python REPL tools may not import the modules or call the builtins \
         that reach the machine. This keeps honest code in bounds and is no security boundary.",
    )
    .message("would use {subject} in inline Python (python_sandbox is on)")
    .safer("Use the shell or the file tools for files and processes, and Python only to compute.")
    .programs(&["python*", "pypy*", "ipython*"])
    .only_if_set("python_sandbox")
    .example_settings("python_sandbox = true")
    .fires(&[
        "python3 -c 'import os.path'",
        "python3 -c 'from http import server'",
        "python - <<'EOF'\nprint(open('README.md').read())\nEOF",
        r#"@mcp__tools__python_repl {"code": "import subprocess"}"#,
    ])
    .passes(&["python3 -c 'import json, re; print(re.compile(\"import os\"))'", "python3 -m pytest"]);

const MODULES: &[&str] = &[
    "os",
    "subprocess",
    "shutil",
    "socket",
    "ctypes",
    "multiprocessing",
    "webbrowser",
    "http.server",
    "xmlrpc.server",
    "importlib",
    "sys",
    "io",
    "pathlib",
    "signal",
];
const BUILTINS: &[&str] = &[
    "exec",
    "eval",
    "compile",
    "__import__",
    "open",
    "breakpoint",
];

fn check(command: &Command) -> Option<Finding> {
    let banned = |fact: Fact, names: &[&str]| {
        command
            .fact(fact, "")
            .into_iter()
            .find(|name| matches_any(names, name))
    };
    let name = banned(Fact::Import, MODULES).or_else(|| banned(Fact::Call, BUILTINS))?;
    Some(Finding::about(&name))
}
