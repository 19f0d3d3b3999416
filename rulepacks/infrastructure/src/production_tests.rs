use rules_sdk::Rule;

use crate::production::{self, actions_on_production};

pub const RULE: Rule = Rule::ask("production-tests", |command| production::check(&ACTIONS, command))
    .doc(
        "Running tests while the environment, or an env file that the project loads, names a production database. \
         Tests commonly empty the database that they are given. Listing or building them is fine.",
    )
    .message("would run tests, which may empty it, against {subject}, which is production: {command}")
    .safer("Set the database's address for this one command to a local test database, or unset it.")
    .programs(PROGRAMS)
    .fires(&[
        "DATABASE_URL=postgres://db.prod.example.com/shop pytest -x",
        "export DB_HOST=shop-prod.example.com; npm run test:integration",
        "RAILS_ENV=production bundle exec rspec",
    ])
    .passes(&[
        "DATABASE_URL=postgres://localhost/shop_test pytest -x",
        "DATABASE_URL=postgres://db.prod.example.com/shop pytest --collect-only",
        "NODE_ENV=production npm test",
    ]);

const RECIPES: &str = "not -n, test|t|tests|test:*|test-*|test_*|*:test|*-test|*-tests|e2e*, \
    run|run-script test|tests|test:*|test-*|*:test|*-test|*-tests|e2e*";

actions_on_production! {
    "pytest" => "!--collect-only !--co !--fixtures !--markers";
    "unittest", "nose2", "behave", "mocha", "ava", "tap", "rspec", "cucumber", "behat", "gotestsum" => "";
    "jest", "phpunit", "pest", "paratest" => "!--listTests !--showConfig !--list-* !--init !--clearCache";
    "vitest", "ginkgo" => "not list|init|build|bootstrap|generate, ";
    "tox", "nox" => "not list|config, not -e|-s=lint*|docs*|type*|mypy|format*|fmt, !-l !--list !--listenvs";
    "playwright" => "test !--list";
    "cypress" => "run";
    "node --test" => "--test";
    "python* *test*" => "test*.py|*/test_*.py|*_test.py|runtests.py";
    "go test", "cargo test", "cargo nextest", "deno test", "dotnet test", "mix test", "sbt test" =>
        "test|nextest !--no-run !--list !-list !--list-tests";
    "mvn", "gradle" => "not -DskipTests|-Dmaven.test.skip|-x, ... test|verify|check|integrationTest|*:test";
    "rails", "rake", "manage.py", "django-admin", "django", "artisan", "sail", "ace" =>
        "test|test:*|spec|spec:*|dusk, artisan test";
    "npm *test*", "npm t", "npm e2e*", "pnpm *test*", "pnpm t", "pnpm e2e*", "yarn *test*", "yarn e2e*",
    "bun *test*", "make *test*", "just *test*", "task *test*", "composer *test*",
    "turbo *test*", "nx *test*", "hatch *test*" => RECIPES;
    "test*.sh", "run*test*.sh" => "";
}
