use rules_sdk::Rule;

use crate::production::{self, actions_on_production};

pub const RULE: Rule = Rule::ask("production-migration", |command| production::check(&ACTIONS, command))
    .doc(
        "Migrating, seeding or restoring a database that is production, by its name or by your config. Its address \
         may come from the environment or from `.env`, so that the command does not show it. Showing the status \
         or the SQL, and writing a new migration, are fine.",
    )
    .message("would change the schema or the data of {subject}, which is production: {command}")
    .safer("Point the command at a local database. If production is meant, show the user what is pending and let them confirm.")
    .programs(PROGRAMS)
    .fires(&[
        "RAILS_ENV=production bin/rails db:migrate",
        "DATABASE_URL=postgres://db.prod.example.com/shop npx prisma migrate deploy",
        "python manage.py migrate --settings=shop.settings.production",
    ])
    .passes(&[
        "RAILS_ENV=production bin/rails db:migrate:status",
        "RAILS_ENV=production bin/rails assets:precompile",
        "DATABASE_URL=postgres://localhost/shop npx prisma migrate deploy",
    ]);

/// A package script or a recipe is known by its name, where guard cannot follow it.
const RECIPES: &str = "not -n, not i|install|add|remove|uninstall|view|info|why, \
    not ... *status*|*generate*|*create*|*make*|*new*|*check*|*list*|*show*|*dry*|*diff*|*test*, \
    ... *migrate*|seed*|*:seed*|*-seed*|db:push|db-push|db:reset|db-reset|reset-db|db:rollback|migration:run|\
    migration:revert";

const SCRIPTS: &str = "not -c|-e|-m|-n|--check|--status, not * status, \
    not *check*|*status*|*list*|*show*|*verify*|*validate*|*generate*|*test*, *migrat*|*seed*|*backfill*";

actions_on_production! {
    "prisma" => "migrate dev|deploy|reset|resolve, db push|seed";
    "drizzle-kit" => "push*|migrate";
    "typeorm*" => "migration:run|migration:revert|schema:sync|schema:drop";
    "sequelize" => "db:migrate|db:migrate:undo*|db:seed*|db:drop|db:create";
    "knex", "kysely" => "migrate:latest|migrate:up|migrate:down|migrate:rollback|seed:run, migrate latest|up|down|rollback";
    "mikro-orm*" => "migration:up|migration:down|migration:fresh|seeder:run, schema:* -r|--run";
    "node-pg-migrate", "db-migrate", "migrate-mongo" => "up|down|redo|reset";
    "ace", "adonis" => "migration:run|migration:rollback|migration:fresh|migration:reset|migration:refresh|db:*";
    "payload", "artisan", "sail" => "... migrate|migrate:down|migrate:rollback|migrate:fresh|migrate:reset|\
        migrate:refresh|db:seed|db:wipe";
    "console", "symfony", "doctrine*" => "... *migrations:migrate|*migrations:execute|d:m:m|doctrine:fixtures:load, \
        ... *schema:update|*schema:drop|*database:drop -f|--force";
    "phinx" => "migrate|rollback|seed:run";
    "wp" => "db import|reset|drop|clean, search-replace, core update-db";
    "drush" => "updatedb|updb|config:import|cim|deploy|sql:drop|sql-drop";
    "rails", "rake" => "not -T|-D|--tasks|--describe, not db:migrate:status*, \
        ... db:migrate*|db:rollback*|db:seed*|db:prepare|db:setup|db:reset*|db:drop*|db:purge*|db:truncate_all|\
        db:schema:load*|db:structure:load|db:fixtures:load|db:test:*|data:migrate";
    "mix" => "... ecto.migrate|ecto.rollback|ecto.setup|ecto.reset|ecto.drop|ecto.load, run *seeds*";
    "manage.py", "django-admin", "django" => "migrate|migrate_schemas !--plan !--check, \
        loaddata|flush|reset_db|createsuperuser|seed*";
    "alembic" => "upgrade|downgrade|stamp !--sql";
    "flask" => "db upgrade|downgrade|stamp !--sql";
    "aerich", "yoyo" => "upgrade|downgrade|apply|rollback|reapply";
    "airflow" => "db migrate|upgrade|downgrade|reset|clean";
    "dbt" => "run|build|seed|snapshot|run-operation";
    "dotnet ef", "dotnet-ef" => "... database update|drop";
    "flyway" => "... migrate|clean|undo|repair|baseline";
    "liquibase" => "not *SQL|*Sql|*-sql, update*|rollback*|dropAll|drop-all";
    "mvn", "gradle" => "... flyway:migrate|flyway:clean|liquibase:update|liquibase:rollback|flywayMigrate|flywayClean";
    "sqitch" => "deploy|revert|rebase";
    "diesel", "sqlx", "cargo sqlx" => "... migration|migrate run|revert|redo, ... database|db reset|drop|setup";
    "sea-orm-cli" => "migrate $, migrate up|down|fresh|reset|refresh";
    "dbmate", "goose", "migrate" => "not create|new, ... up|up-*|down|down-to|migrate|rollback|redo|reset|drop|force|goto|load";
    "atlas", "hasura" => "migrate|schema|seed|metadata apply|down|clean";

    "pg_restore" => "-d|--dbname !-l !--list";
    "mongorestore", "mongoimport", "mysqlimport" => "!--dryRun";
    "dropdb", "dropuser", "pgbench" => "";
    "mysqladmin" => "... drop|shutdown";

    "npm *migrat*", "npm *seed*", "npm *db*", "pnpm *migrat*", "pnpm *seed*", "pnpm *db*",
    "yarn *migrat*", "yarn *seed*", "yarn *db*", "bun *migrat*", "bun *seed*", "bun *db*",
    "make *migrat*", "make *seed*", "just *migrat*", "just *seed*", "task *migrat*", "task *seed*" => RECIPES;
    "python* *migrat*", "python* *seed*", "python* *backfill*", "node *migrat*", "node *seed*", "node *backfill*",
    "tsx", "ts-node", "ruby *migrat*", "ruby *seed*", "php *migrat*", "php *seed*" => SCRIPTS;
    "bun *migrat*", "bun *seed*", "deno run" => "not * *check*|*status*|*generate*|*test*, \
        migrat*.*|seed*.*|*/migrat*.*|*/seed*.*, run *migrat*.*|*seed*.*";
    "go run" => "not run * status|version, run *migrat*|*seed*";
    "migrate*.*", "seed*.*", "backfill*.*", "*.migrate*", "*.seed*", "*.backfill*" =>
        "not status, !--check !--status";
}
