//! What leaves this machine and cannot be called back: files, secrets, messages, releases and money.

mod billable_request;
mod billable_resource;
mod deploy;
mod file_upload;
mod live_payment;
mod make_public;
mod merge_past_checks;
mod message_command;
mod message_request;
mod metadata_service;
mod paid_api;
mod publish;
mod remote_shell;
mod secret_in_request;
mod storage_upload;
mod tunnel;

rules_sdk::pack![
    file_upload::RULE,
    storage_upload::RULE,
    secret_in_request::RULE,
    message_command::RULE,
    message_request::RULE,
    publish::RULE,
    merge_past_checks::RULE,
    deploy::RULE,
    make_public::RULE,
    tunnel::RULE,
    remote_shell::RULE,
    metadata_service::RULE,
    billable_resource::RULE,
    billable_request::RULE,
    live_payment::RULE,
    paid_api::RULE,
];
