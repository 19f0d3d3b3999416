use grammar::actions;
use rules_sdk::Rule;

pub const RULE: Rule = Rule::ask("message-command", |command| ACTIONS.check(command))
    .doc("Sending mail, chat, SMS or social posts with a command-line client. Reading a mailbox is fine.")
    .message("would send a message to other people: {command}")
    .safer("Write the text to a file for the user to read and send.")
    .programs(PROGRAMS)
    .meter("messages")
    .fires(&["mail -s Notes team@example.com < README.md", "aws sns publish --phone-number +15550100 --message hi"])
    .passes(&["mail -H", "sendmail -bp", "aws ses get-send-quota"]);

actions! {
    "mail", "mutt" => "not -f|-H|-Q|-V, *, -t";
    "sendmail", "msmtp", "ssmtp", "esmtp" => "not -bp|-bv|-bi|-bt|-q|--serverinfo|--configure, not --host=localhost|127.0.0.1, \
        *, -t";
    "swaks" => "not -q|--quit-after|--dump*, not -s|--server=localhost*|127.0.0.1*, -t|--to";
    "sendemail", "mpack", "slackcat", "telegram-send", "apprise", "discord.sh" => "";
    "git send-email" => "send-email";
    "himalaya", "gog", "gam", "gws", "m365" => "... send|+send|sendemail|reply|forward";
    "slack" => "chat send, file upload, api chat.post*";
    "signal-cli", "imsg", "wacli", "matrix-commander", "zulip-send", "keybase", "tg" => "... send, -m|--message";
    "ntfy" => "publish|pub|send";
    "toot", "twurl", "xurl", "bird", "bsky" => "post|tweet|reply|dm, -d|--data";
    "twilio" => "api:core:messages:create|api:core:calls:create|email:send|api:verify:*:create";
    "vonage", "resend", "postmark" => "sms, ... send|raw|template";
    "aws" => "ses|sesv2|pinpoint* send-*, sns publish*";
    "az communication" => "communication ... send";
    "osascript" => "-e=*Messages*send*|*Mail*send*";
}
