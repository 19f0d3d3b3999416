use grammar::{McpTool, Request};
use rules_sdk::{Class, Command, Finding, Rule};

use crate::live_payment;

pub const RULE: Rule = Rule::ask("billable-request", check)
    .doc("Starting or buying a billed resource through a provider's HTTP API, or an MCP tool whose class is spend.")
    .message("would start or buy something that is billed, through {target}")
    .safer("Tell the user the size, count and hourly price, and let them start it.")
    .effects(&["network"])
    .programs(&["tool:mcp"])
    .meter("cloud-launches")
    .fires(&[
        "curl https://api.digitalocean.com/v2/droplets --json '{\"size\": \"gpu-h100x8-640gb\"}'",
        r#"@mcp__runpod__create_pod {"gpuCount": 8}"#,
    ])
    .passes(&["curl https://api.digitalocean.com/v2/droplets", r#"@mcp__runpod__list_pods {}"#]);

const ENDPOINTS: &[&str] = &[
    "*/*/instance-operations/launch|/*/instances/launch|/*/droplets|/*/linode/instances",
    "*/*/fine_tuning/jobs|/*/fine-tunes|/*/domains/purchase|/*/domains/buy",
    "api.digitalocean.com/*/clusters|/*/databases",
    "api.hetzner.cloud/*/servers",
    "api.vultr.com/*/instances|/*/bare-metals",
    "*runpod*/*/pods|/*/endpoints",
    "*vast.ai/*/asks/*",
    "api.machines.dev/*/machines",
    "*paperspace*/*machines",
    "api.scaleway.com/*/servers",
    "*.googleapis.com/*/instances|/*/clusters|/*/customjobs|/*/nodes",
    "api.replicate.com/*/trainings|/*/deployments",
    "management.azure.com/*/virtualmachines/*|/*/managedclusters/*",
    "api.endpoints.huggingface.cloud",
    "api.*|cloud.*/*/instances|/*/gpus/*rent*",
];

const PROVIDERS: &[&str] = &[
    "aws",
    "ec2",
    "gcp",
    "gcloud",
    "gce",
    "azure",
    "digitalocean",
    "hetzner",
    "linode",
    "vultr",
    "runpod",
    "vast*",
    "lambda*",
    "modal",
    "fly",
    "sagemaker",
    "paperspace",
    "cloud",
    "gpu",
];

const RESOURCES: &[&str] = &[
    "instance*",
    "vm",
    "vms",
    "droplet*",
    "pod",
    "pods",
    "cluster*",
    "server",
    "machine*",
    "gpu*",
    "training",
    "endpoint",
];

fn check(command: &Command) -> Option<Finding> {
    let Some(tool) = McpTool::of(command) else {
        return Request::find(command, launches);
    };
    let provisions = tool.says(&["create", "launch", "run", "start", "provision", "rent"])
        && tool.says(RESOURCES);
    let spends = tool.class == Class::Spend
        || (tool.class != Class::Read && provisions && tool.concerns(PROVIDERS));
    tool.finding_when(spends && !live_payment::moves_money(&tool))
}

fn launches(request: &Request) -> bool {
    request.writes()
        && request.method != "DELETE"
        && (request.goes_to(ENDPOINTS)
            || request.says(&["*mutation*podfindanddeploy*", "*mutation*podrent*"]))
}
