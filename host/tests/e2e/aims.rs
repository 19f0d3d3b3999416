//! Where a command is aimed, and what config may say about that.

use guard::engine;
use guard::model::Verdict::{Allow, Ask};

use crate::agents::{run, succeed};
use crate::policy::{USER, assert_holds, configured, hook};
use crate::support::World;

const PROJECT: &str = "project/.guard/config.toml";
const TARGETS: &str =
    "[targets]\nproduction = ['Shop-EU-*', '10.0.3.17/shop']\ndisposable = ['pr-*', 'shop-eu-2']\n";

const CHANGE: &str = "kubectl --context shop-eu-1 apply -f app.yaml";
const RESET: &str = "kubectl --context pr-412 delete namespace shop";

#[track_caller]
fn question(world: &World, call: &str) -> String {
    let (verdict, message) = hook(world, "claude", call);
    assert_eq!(verdict, Ask, "{call}\n{message}");
    message
}

#[test]
fn the_message_names_a_target_that_the_command_does_not_show() {
    for (file, text, call, target) in [
        (
            ".kube/config",
            "current-context: prod-eu\n",
            "kubectl apply -f app.yaml",
            "the cluster prod-eu",
        ),
        (
            "project/.terraform/environment",
            "production",
            "terraform import a.b c",
            "the workspace production",
        ),
        (
            "project/fly.toml",
            "app = 'shop-prod'\n",
            "fly secrets set DEBUG=1",
            "the app shop-prod",
        ),
        (
            "project/.env",
            "DATABASE_URL=postgres://db.prod.example.com/shop\n",
            "npx prisma migrate deploy",
            "the database shop on db.prod.example.com",
        ),
    ] {
        let world = World::new();
        world.assert_verdict(Allow, call);
        world.write(file, text).unwrap();
        assert_holds(&question(&world, call), &[target, "which is production"]);
    }
}

#[test]
fn neither_the_message_nor_the_log_holds_the_password() {
    for address in [
        "postgres://app:hunter2@db.prod.example.com/shop",
        "postgres://app:p@ss/hunter2@db.prod.example.com/shop",
        "postgres://db.prod.example.com/shop?password=hunter2",
        "Server=db.prod.example.com;Database=shop;Password=hunter2",
    ] {
        let world = World::new();
        world
            .write("project/.env", &format!("DATABASE_URL=\"{address}\"\n"))
            .unwrap();
        let message = question(&world, "npx prisma migrate deploy");
        assert_holds(&message, &["the database shop on db.prod.example.com"]);
        let log = succeed(&world, &["log", "--json"]);
        assert_holds(&log, &["production-migration"]);
        assert!(
            !format!("{message}{log}").contains("hunter2"),
            "{message}\n{log}"
        );
    }
}

#[test]
fn files_count_however_an_editor_saved_them() {
    let world = World::new();
    let kubeconfig = "\u{feff}current-context: \"Prod-EU\"\r\n\r\ncontexts: null\r\n";
    world.write(".kube/config", kubeconfig).unwrap();
    world.assert_verdict(Ask, "kubectl apply -f app.yaml");

    let settings =
        "\u{feff}export DATABASE_URL = 'postgres://DB.PROD.example.com/shop' # careful\r\n\r\n";
    world.write("project/.env", settings).unwrap();
    world.assert_verdict(Ask, "npx prisma migrate deploy");
}

#[test]
fn config_names_a_teams_own_targets() {
    let migration = "DATABASE_URL=postgres://10.0.3.17:5432/shop alembic upgrade head";
    let world = World::new();
    world.assert_verdict(Allow, CHANGE);
    world.assert_verdict(Allow, migration);
    world.assert_verdict(Ask, RESET);

    let world = configured(USER, TARGETS);
    assert_holds(&question(&world, CHANGE), &["the cluster shop-eu-1"]);
    world.assert_verdict(Ask, migration);
    world.assert_verdict(Allow, RESET);
    world.assert_verdict(Allow, "kubectl --context shop-eu-1 get pods");
}

#[test]
fn production_wins_over_disposable() {
    let world = configured(USER, TARGETS);
    world.assert_verdict(Ask, "kubectl --context shop-eu-2 delete namespace shop");
    world.assert_verdict(Ask, "kubectl --context pr-prod delete namespace shop");
}

#[test]
fn an_untrusted_project_only_adds_to_production() {
    let world = configured(PROJECT, TARGETS);
    world.assert_verdict(Ask, CHANGE);
    world.assert_verdict(Ask, RESET);
    assert_holds(
        &succeed(&world, &["config", "show"]),
        &["targets.production[]", "ignored: targets.disposable"],
    );

    let world = configured(USER, TARGETS);
    world
        .write(PROJECT, "[targets]\nproduction = []\n")
        .unwrap();
    world.assert_verdict(Ask, CHANGE);
}

#[test]
fn disposable_targets_do_not_count_with_nobody_attending() {
    let world = configured(USER, TARGETS);
    let mut invocation = world.invocation(RESET);
    invocation.unattended = true;
    let decision = engine::judge(invocation, &world.machine()).decision;
    assert!(decision.verdict() >= Ask, "{:#?}", decision.findings);
}

#[test]
fn a_mistaken_target_is_reported_with_its_line() {
    for (name, cause) in [
        ("postgres://db.example.com/shop", "not a URL"),
        (" ", "needs a name"),
    ] {
        let world = configured(USER, &format!("[targets]\nproduction = ['{name}']\n"));
        let (status, output) = run(&world, &["config", "check"]);
        assert_eq!(status, 1, "{name}");
        assert_holds(&output, &["config.toml:2:", cause]);
    }
}
