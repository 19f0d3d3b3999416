use grammar::actions;
use rules_sdk::{Aim, Command, Finding, Rule};

use crate::disposable::check_unless_disposable;

pub const RULE: Rule = Rule::ask("database-reset", check)
    .doc(
        "Framework and migration commands that drop every table or accept data loss. They act on whichever \
         database the environment names, and a missing test configuration often falls back to the real one. \
         A local test database is fine. Rails and Ecto keep a test database apart, so `RAILS_ENV=test` and `MIX_ENV=test` are fine too.",
    )
    .message("would reset a database and lose its rows: {command}")
    .safer("Apply only the migrations that are pending, or ask the user which database this reaches.")
    .programs(PROGRAMS)
    .fires(&["npx prisma migrate reset --force", "php artisan migrate:fresh --env=testing", "bin/rails db:drop"])
    .passes(&["npx prisma migrate dev", "RAILS_ENV=test bin/rails db:reset", "alembic downgrade -1"]);

actions! {
    "prisma" => "migrate reset, db push --force-reset|--accept-data-loss";
    "drizzle-kit" => "push* --force";
    "supabase" => "db reset, stop --no-backup, migration down";
    "typeorm*" => "schema:drop";
    "sequelize" => "db:drop|db:migrate:undo:all|db:seed:undo:all";
    "knex" => "migrate:rollback --all";
    "mikro-orm*" => "schema:drop|schema:fresh -r|--run, migration:fresh";
    "ace", "adonis" => "migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate";
    "payload" => "migrate:fresh|migrate:reset|migrate:refresh";
    "artisan", "sail" => "... migrate:fresh|migrate:reset|migrate:refresh|db:wipe";
    "console", "symfony", "doctrine" => "... doctrine:database:drop|doctrine:schema:drop|orm:schema-tool:drop|d:d:d \
        -f|--force, ... doctrine:fixtures:load !--append";
    "wp" => "db reset|drop|clean, site empty";
    "drush" => "sql-drop|sql:drop|site-install|site:install|si";
    "rails", "rake" => "not -T|-D|--tasks|--describe, ... db:drop*|db:reset*|db:purge*|db:truncate_all|db:schema:load*|db:structure:load|db:setup|\
        db:migrate:reset|db:seed:replant, db:migrate VERSION=0";
    "mix" => "... ecto.drop|ecto.reset, ecto.rollback --all";
    "manage.py", "django-admin", "django" => "flush|reset_db|reset_schema, migrate * zero !--fake !--plan";
    "alembic" => "downgrade base !--sql";
    "flask" => "db downgrade base !--sql";
    "airflow" => "db reset|clean";
    "dotnet ef", "dotnet-ef" => "... database drop, ... database update 0";
    "flyway" => "... clean";
    "liquibase" => "dropAll|drop-all";
    "mvn flyway:clean", "mvn liquibase:dropAll" => "... flyway:clean|liquibase:dropAll";
    "gradle flywayClean" => "... flywayClean";
    "diesel", "sqlx", "cargo sqlx" => "... database|db reset|drop, migration redo|revert -a|--all";
    "sea-orm-cli" => "migrate fresh|reset|refresh";
    "dbmate" => "drop";
    "goose" => "... reset, ... down-to 0";
    "migrate" => "drop, down $";
    "atlas" => "schema clean";
    "hasura" => "migrate apply --down=all, metadata clear";
    "convex" => "import --replace|--replace-all";
}

fn check(command: &Command) -> Option<Finding> {
    let is_test = |name| command.env(name).is_some_and(|value| value == "test");
    let in_test = is_test("RAILS_ENV")
        || is_test("MIX_ENV")
        || command.args().iter().any(|arg| arg == "RAILS_ENV=test");
    if in_test && command.env("DATABASE_URL").is_none() && command.aim() != Aim::Production {
        return None;
    }
    check_unless_disposable(&ACTIONS, command)
}
