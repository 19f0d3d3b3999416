use grammar::{Cli, McpTool, Request, actions, is_loopback};
use rules_sdk::{Class, Command, Finding, Rule};

pub const RULE: Rule = Rule::ask("publish", check)
    .doc(
        "Publishing a package, image or release. Others fetch it at once, and most registries never let a version \
         be replaced. Dry runs, draft releases and a registry on this machine are fine.",
    )
    .message("would publish for others to fetch: {command}")
    .safer("Build it, or publish with --dry-run, and let the user release it.")
    .programs(PROGRAMS)
    .effects(&["network"])
    .fires(&["cargo +stable publish", "docker push example/app:1.0", "gh release create v1.0.0", "twine upload dist/*"])
    .passes(&["npm publish --dry-run", "docker push localhost:5000/app", "gh release create v1.0.0 --draft"]);

actions! {
    "npm publish", "npm dist-tag", "pnpm publish", "bun publish", "deno publish", "jsr" => "publish, dist-tag add|rm";
    "yarn publish" => "publish, npm publish, workspace * publish, workspaces foreach ... publish";
    "lerna publish", "changeset publish", "rush publish", "nx release", "vsce", "ovsx", "wasm-pack publish" =>
        "publish, release $";
    "semantic-release", "release-it", "np" => "not version|changelog, !-d !--noop !--preview";
    "cargo publish", "cargo release" => "publish !-n, workspaces|ws publish, release -x|--execute";
    "uv publish", "poetry publish", "hatch publish", "flit publish", "pdm publish", "rye publish", "twine",
    "maturin", "anaconda", "conan upload", "cabal upload", "stack upload", "luarocks upload" => "publish|upload";
    "setup.py" => "... upload";
    "gem push", "nuget", "choco push", "buf push", "ollama push", "cog", "cachix", "oras", "crane", "helm push",
    "helm cm-push" => "push|cm-push";
    "guard push" => "pack|bundle push";
    "rake release" => "release";
    "dotnet nuget" => "nuget push";
    "mvn deploy*", "mvn release:perform", "lein deploy" =>
        "... deploy|deploy:*|release:perform";
    "gradle *publish*", "sbt publish*" => "not ... *Local*, ... publish*|*:publish*";
    "mix hex.publish", "rebar3 publish", "gleam publish" => "... hex.publish|publish";
    "dart publish", "flutter publish" => "pub publish !-n";
    "pod trunk" => "trunk push";
    "docker push", "docker --push", "docker-compose push", "buildah push" =>
        "push, image|manifest|compose push, ... build|bake --push";
    "skopeo" => "copy * docker://*";
    "goreleaser" => "release !--snapshot !--skip=*publish* !--skip-publish";
    "gh release", "glab release" => "release create|new !-d|--draft, release upload, release edit --draft=false";
    "snapcraft", "eas", "expo publish", "fastlane" => "upload|submit|update|publish|deliver|supply|pilot, ... release";
    "ansible-galaxy" => "collection publish";
    "tool:mcp" => "";
}

fn check(command: &Command) -> Option<Finding> {
    if let Some(tool) = McpTool::of(command) {
        let releases =
            tool.says(&["publish", "create"]) && tool.says(&["release", "package", "gist"]);
        return Finding::when(releases && tool.class != Class::Read);
    }
    if ACTIONS.check(command).is_some() && !pushes_to_loopback(command) {
        return Some(Finding::new());
    }
    Request::find(command, creates_release)
}

fn pushes_to_loopback(command: &Command) -> bool {
    let cli = Cli::new(command);
    let mut targets = cli.after("... push").unwrap_or_default();
    targets.extend(cli.value("-t|--tag"));
    targets.into_iter().any(is_loopback)
}

fn creates_release(request: &Request) -> bool {
    request.method == "POST"
        && request.goes_to(&[
            "*/*repos/*/releases|/*/projects/*/releases",
            "api.github.com/gists",
        ])
        && !request.says(&["*draft=true*"])
}
