//! The account, project or app of a hosting service that a command would reach.

use guard_base::catalogue::names;
use guard_base::model::Aim;

use super::address::Address;
use super::files::ini_value;
use super::naming::{Target, is_local};
use super::setting::Setting;

/// The options by which a client names what it acts on, with the noun for that.
const NAMING_OPTIONS: &[(&str, &str, &str)] = &[
    ("aws", "cluster", "--cluster --cluster-name"),
    (
        "aws",
        "database",
        "--db-instance-identifier --db-cluster-identifier",
    ),
    ("aws", "function", "--function-name"),
    ("aws", "stack", "--stack-name"),
    ("aws", "table", "--table-name"),
    ("aws", "service", "--service --service-name"),
    ("aws", "environment", "--environment-name --stage-name"),
    ("aws", "bucket", "--bucket"),
    ("aws", "secret", "--secret-id"),
    (
        "aws",
        "resource",
        "--name --auto-scaling-group-name --queue-url",
    ),
    ("az", "resource", "-n --name"),
    ("netlify", "context", "--context"),
    ("doppler", "config", "-c --config"),
    ("gh", "environment", "-e --env"),
    ("eksctl", "cluster", "--cluster --name"),
    ("az", "resource group", "-g --resource-group"),
    ("doctl", "context", "--context"),
    ("heroku", "app", "-a --app -r --remote"),
    ("fly", "app", "-a --app -c --config"),
    ("railway", "environment", "-e --environment"),
    ("firebase", "project", "-P --project"),
    ("wrangler", "environment", "-e --env"),
    ("supabase", "project", "--project-ref"),
    ("neonctl", "project", "--project-id --branch"),
    ("argocd", "server", "--server"),
    ("nomad", "namespace", "-namespace"),
    ("kops", "cluster", "--name"),
    ("ansible", "inventory", "-i --inventory"),
    ("ansible", "hosts", "-l --limit"),
    ("ansible-playbook", "inventory", "-i --inventory"),
    ("ansible-playbook", "hosts", "-l --limit"),
    ("kamal", "destination", "-d --destination"),
    ("docker", "Docker context", "--context"),
];

/// The subcommands after which a client names what it acts on.
const NAMING_OPERANDS: &[(&str, &str, &[&str])] = &[
    ("wrangler", "database", &["d1", "execute"]),
    ("wrangler", "database", &["migrations", "apply"]),
    ("turso", "database", &["db", "shell"]),
    ("pscale", "database", &["shell"]),
    ("gcloud", "database", &["sql", "connect"]),
    ("gcloud", "instance", &["instances", "patch"]),
    ("gcloud", "instance", &["instances", "restart"]),
    ("gcloud", "instance", &["instances", "stop"]),
    ("gcloud", "service", &["services", "update"]),
    ("gcloud", "service", &["services", "update-traffic"]),
    ("vault", "secret", &["kv", "put"]),
    ("vault", "secret", &["kv", "patch"]),
    ("eb", "environment", &["deploy"]),
    ("argocd", "application", &["app", "sync"]),
    ("argocd", "application", &["app", "rollback"]),
];

impl Setting<'_> {
    pub fn cloud(&self) -> Option<Target> {
        let program = self.program();
        let mut signs = Vec::from_iter(match program {
            "aws" | "eksctl" | "s5cmd" => self.aws_profile(),
            "gcloud" | "gsutil" | "bq" => self.google_project(),
            "az" => self.azure_subscription(),
            "heroku" | "fly" if self.option("-a --app").is_none() => self.usual_app(),
            "firebase" if self.option("-P --project").is_none() => self.firebase_project(),
            "supabase" => self.linked_supabase_project(),
            "vercel" => self.vercel_environment(),
            "gh" => self
                .stage_in("-f -F --field --raw-field")
                .or(self.workflow()),
            "ansible-playbook" => self.stage_in("-e --extra-vars"),
            "ansible" | "cap" => self
                .words()
                .next()
                .map(|it| self.naming().target("hosts of", it)),
            "scp" | "rsync" => self.receiving_host(),
            "docker" | "docker-compose" => self.docker_host(),
            _ if names::CLOUD_TOOLS.matches(program) => None,
            _ => self.aws_profile(),
        });
        // What lies in a disposable account may be called anything.
        if signs.iter().any(|sign| sign.aim == Aim::Disposable) {
            return signs.pop();
        }
        for (_, noun, options) in NAMING_OPTIONS.iter().filter(|row| row.0 == program) {
            signs.extend(
                self.option(options)
                    .map(|it| self.naming().target(noun, &it)),
            );
        }
        for (_, noun, path) in NAMING_OPERANDS.iter().filter(|row| row.0 == program) {
            signs.extend(
                self.operand_after(path)
                    .map(|it| self.naming().target(noun, &it)),
            );
        }
        signs.extend(self.receiving_bucket());
        Target::from_signs(signs)
    }

    /// A copy changes only the last bucket that it names.
    fn receiving_bucket(&self) -> Option<Target> {
        let urls = self
            .words()
            .filter_map(|it| it.strip_prefix("s3://").or(it.strip_prefix("gs://")));
        let bucket = urls.last()?.split('/').next()?;
        Some(self.naming().target("bucket", bucket))
    }

    pub fn aws_profile(&self) -> Option<Target> {
        let variables = self.variables();
        let mut names = ["AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_VAULT"].iter();
        if let Some(profile) = self.option("--profile --aws-profile") {
            return Some(self.naming().target("AWS profile", &profile));
        }
        if let Some(fetched) = self.fetched_environment() {
            return Some(fetched);
        }
        let profile = names.find_map(|name| variables.get(name))?;
        Some(self.naming().target("AWS profile", &profile))
    }

    fn google_project(&self) -> Option<Target> {
        let given = self.option("--project --project_id");
        let projects = match given.or(self.var("CLOUDSDK_CORE_PROJECT")) {
            Some(project) => vec![project],
            None => Self::candidates(self.chosen(project_chosen_by), || self.stored_project(None)),
        };
        self.gravest_of("Google Cloud project", &projects)
    }

    /// The project of one of gcloud's configurations, or of the active one.
    fn stored_project(&self, configuration: Option<String>) -> Option<String> {
        let folder = self.var("CLOUDSDK_CONFIG");
        let folder = folder.as_deref().unwrap_or("~/.config/gcloud");
        let name = configuration
            .or(self.option("--configuration"))
            .or(self.var("CLOUDSDK_ACTIVE_CONFIG_NAME"))
            .or_else(|| {
                Some(
                    self.read(&format!("{folder}/active_config"))?
                        .trim()
                        .to_owned(),
                )
            });
        let file = name.as_deref().unwrap_or("default");
        match self.read(&format!("{folder}/configurations/config_{file}")) {
            Some(text) => ini_value(&text, "core", "project"),
            None => name,
        }
    }

    fn azure_subscription(&self) -> Option<Target> {
        let subscriptions = match self.option("--subscription") {
            Some(subscription) => vec![subscription],
            None => Self::candidates(self.chosen(subscription_chosen_by), || {
                let text = self.read("~/.azure/azureProfile.json")?;
                let profile: serde_json::Value = serde_json::from_str(&text).ok()?;
                let mut all = profile["subscriptions"].as_array()?.iter();
                let default = all.find(|it| it["isDefault"] == true)?;
                default["name"].as_str().map(str::to_owned)
            }),
        };
        self.gravest_of("Azure subscription", &subscriptions)
    }

    fn docker_host(&self) -> Option<Target> {
        let Some(address) = self.option("-H").or(self.var("DOCKER_HOST")) else {
            return Some(
                self.naming()
                    .target("Docker context", &self.var("DOCKER_CONTEXT")?),
            );
        };
        let host = Address::parse(&address).host;
        if is_local(&host) {
            return None;
        }
        Some(self.naming().target("Docker host", &host))
    }

    pub fn gravest_of(&self, noun: &str, names: &[String]) -> Option<Target> {
        Target::gravest(
            names
                .iter()
                .map(|it| self.naming().target(noun, it))
                .collect(),
        )
    }
}

fn project_chosen_by(earlier: &Setting) -> Option<String> {
    if earlier.program() != "gcloud" {
        return None;
    }
    match earlier.operand_after(&["configurations", "activate"]) {
        Some(configuration) => earlier.stored_project(Some(configuration)),
        None => earlier
            .operand_after(&["config", "set", "project"])
            .or(earlier.operand_after(&["config", "set", "core/project"])),
    }
}

fn subscription_chosen_by(earlier: &Setting) -> Option<String> {
    if earlier.program() == "az" && earlier.args().is("account set") {
        return earlier.option("-s --subscription -n --name");
    }
    None
}
