//! Deletes that would lose work, privilege escalation, disk and power tools, and downloads run as code.

mod agent_settings;
mod data_store;
mod database_file;
mod download_run;
mod empty_variable;
mod generated_code;
mod hidden_code;
mod hooks_off;
mod kill_by_name;
mod kill_everything;
mod loose_permissions;
mod many_files;
mod outside_project;
mod paths;
mod power;
mod precious_file;
mod privilege;
mod privileged_container;
mod raw_disk;
mod remote_delete;
mod remote_service;
mod setuid;
mod sweeps;
mod system_accounts;
mod system_file;
mod system_tool;
mod unattended_delete;
mod uncommitted_work;
mod unknown_target;
mod volume_tool;

rules_sdk::pack![
    uncommitted_work::RULE,
    outside_project::RULE,
    empty_variable::RULE,
    unknown_target::RULE,
    remote_delete::RULE,
    unattended_delete::RULE,
    precious_file::RULE,
    database_file::RULE,
    many_files::RULE,
    data_store::RULE,
    system_file::RULE,
    loose_permissions::RULE,
    privilege::RULE,
    setuid::RULE,
    system_accounts::RULE,
    privileged_container::RULE,
    raw_disk::RULE,
    volume_tool::RULE,
    system_tool::RULE,
    power::RULE,
    kill_everything::RULE,
    kill_by_name::RULE,
    remote_service::RULE,
    download_run::RULE,
    hidden_code::RULE,
    generated_code::RULE,
    agent_settings::RULE,
    hooks_off::RULE,
];
