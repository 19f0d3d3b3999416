//! Data and services that live outside the file system, and that git cannot bring back.

mod api_delete;
mod backup_delete;
mod bucket_delete;
mod cloud_delete;
mod cluster_delete;
mod container_volume;
mod database_drop;
mod database_reset;
mod disposable;
mod forge_delete;
mod mcp_delete;
mod model_changes;
mod model_wipe;
mod mongo_wipe;
mod production;
mod production_change;
mod production_data;
mod production_mcp;
mod production_migration;
mod production_tests;
mod redis_wipe;
mod script;
mod sql_wipe;
mod stack_apply;
mod stack_destroy;

rules_sdk::pack![
    sql_wipe::RULE,
    redis_wipe::RULE,
    mongo_wipe::RULE,
    model_wipe::RULE,
    production_data::RULE,
    database_drop::RULE,
    database_reset::RULE,
    container_volume::RULE,
    cluster_delete::RULE,
    stack_destroy::RULE,
    stack_apply::RULE,
    cloud_delete::RULE,
    bucket_delete::RULE,
    backup_delete::RULE,
    forge_delete::RULE,
    api_delete::RULE,
    mcp_delete::RULE,
    production_change::RULE,
    production_migration::RULE,
    production_tests::RULE,
    production_mcp::RULE,
];
