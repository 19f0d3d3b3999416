use grammar::{McpTool, Request};
use rules_sdk::{Class, Command, Finding, Rule};

pub const RULE: Rule = Rule::ask("message-request", check)
    .doc(
        "Sending chat, mail, SMS or social posts through a webhook, an HTTP API, SMTP, or an MCP tool whose class \
         is send. Pull requests, issues and their comments are fine.",
    )
    .message("would send a message to other people, with {program}")
    .safer("Show the text to the user and let them send it.")
    .effects(&["network", "send"])
    .meter("messages")
    .fires(&[
        "curl -d '{\"content\":\"hi\"}' https://discord.com/api/webhooks/1/x",
        r##"@mcp__slack__post_message {"channel": "#general", "text": "hi"}"##,
    ])
    .passes(&["curl https://slack.com/api/conversations.list", r#"@mcp__github__add_issue_comment {"body": "hi"}"#]);

/// Endpoints that send whatever the method.
const METHOD_CALLS: &[&str] = &[
    "api.telegram.*/bot*/send*",
    "*/bot*/sendmessage",
    "slack.com|*.slack.com/api/chat.post*",
    "maker.ifttt.com/trigger/*",
    "ntfy.sh/*/publish",
];

const ENDPOINTS: &[&str] = &[
    "$*hook*|hooks.*|hook.*|webhook.*|webhooks.*|*.webhook.*",
    "*/*/webhooks/*/*",
    "*/webhook*",
    "*/hooks/*",
    "*/*/webhook",
    "*/*/incomingwebhook/*",
    "*/api/chat.post*|/api/chat.schedule*|/api/chat.update|/api/files.*upload*",
    "discord*/api/*/messages",
    "chat.googleapis.com",
    "*.logic.azure.com/workflows/*",
    "*/_matrix/*/send/*",
    "*.zulipchat.com/*/messages",
    "webexapis.com/*/messages",
    "api.line.me/*/message/*",
    "*.feishu.cn|*.larksuite.com/*/hook/*",
    "graph.microsoft.com/*/sendmail|/*/send|/*/reply*|/*/forward|/*/chats/*/messages|/*/channels/*/messages",
    "*/*/mail/send|/*/email/send|/*/emails/send|/*/messages/send*|/*/drafts/send|/*/sms/send|/*/send-email|/*/send-sms",
    "*mailgun*/*/messages*",
    "*postmark*/email*",
    "*resend*/emails*|/broadcasts/*/send",
    "*mailjet*/*/send",
    "*brevo*|*sendinblue*/*/smtp/email",
    "*sparkpost*/*/transmissions",
    "*mailchimp*/*/actions/send",
    "*mailersend*/*email",
    "*twilio*/*/messages*|/*/calls*",
    "*nexmo*|*vonage*/sms/*|/*/messages",
    "*messagebird*|*telnyx*/*messages",
    "textbelt.com",
    "ntfy.*",
    "api.pushover.net",
    "*pushbullet*/*/pushes",
    "fcm.googleapis.com",
    "*onesignal*/*notifications",
    "events.pagerduty.com",
    "*opsgenie*/*/alerts",
    "*intercom*/messages",
    "api.twitter.com|api.x.com/*/tweets|/*/messages",
    "*/api/v1/statuses",
    "*/xrpc/com.atproto.repo.createrecord",
    "graph.facebook.com/*/feed|/*/messages",
    "api.linkedin.com/*posts",
    "oauth.reddit.com/api/submit|/api/comment",
];

fn check(command: &Command) -> Option<Finding> {
    if let Some(tool) = McpTool::of(command) {
        return tool.finding_when(tool.class == Class::Send);
    }
    if let Some(effect) = command.effects_of(Class::Send).next() {
        return Some(Finding::on(effect));
    }
    // A webhook's path is its password, so the finding does not point at the URL.
    Finding::when(Request::find(command, sends).is_some())
}

fn sends(request: &Request) -> bool {
    request.goes_to(METHOD_CALLS) || (request.writes() && request.goes_to(ENDPOINTS))
}
