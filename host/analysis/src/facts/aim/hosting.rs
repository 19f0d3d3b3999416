//! The app or environment that the client of a hosting service acts on, where no option names it.

use serde_json::Value;

use super::environment::file_name;
use super::files::ini_value;
use super::naming::Target;
use super::setting::Setting;

/// The inputs by which a workflow or a playbook is told where to deploy.
const STAGE_INPUTS: &[&str] = &["env", "environment", "stage", "target"];

impl Setting<'_> {
    pub fn usual_app(&self) -> Option<Target> {
        let app = match self.program() {
            "heroku" => self.heroku_app()?,
            _ => self.fly_app()?,
        };
        Some(self.naming().target("app", &app))
    }

    fn heroku_app(&self) -> Option<String> {
        let remote = self.option("-r --remote");
        if remote.is_none()
            && let Some(app) = self.var("HEROKU_APP")
        {
            return Some(app);
        }
        let section = format!("remote \"{}\"", remote.as_deref().unwrap_or("heroku"));
        let config = self.text_of(&self.facts.project.join(".git/config"))?;
        let url = ini_value(&config, &section, "url")?;
        Some(file_name(&url).trim_end_matches(".git").to_owned())
    }

    fn fly_app(&self) -> Option<String> {
        if let Some(app) = self.var("FLY_APP") {
            return Some(app);
        }
        let file = self.option("-c --config");
        let text = self.read(file.as_deref().unwrap_or("fly.toml"))?;
        let config: toml::Table = toml::from_str(&text).ok()?;
        config.get("app")?.as_str().map(str::to_owned)
    }

    pub fn firebase_project(&self) -> Option<Target> {
        // Firebase accepts comments in this file.
        let text = self.read(".firebaserc")?;
        let settings: Value =
            jsonc_parser::parse_to_serde_value(&text, &Default::default()).ok()?;
        let project = settings["projects"]["default"].as_str()?;
        Some(self.naming().target("project", project))
    }

    /// Without `--linked`, all but these subcommands act on the copy on this machine.
    pub fn linked_supabase_project(&self) -> Option<Target> {
        let mut words = self.words();
        let is_linked =
            words.any(|it| matches!(it, "--linked" | "push" | "deploy" | "secrets" | "repair"));
        if !is_linked || self.option("--project-ref --db-url").is_some() {
            return self
                .address_in_arguments()
                .map(|it| it.target(self.naming()));
        }
        let project = self.read("supabase/.temp/project-ref")?;
        Some(self.naming().target("project", project.trim()))
    }

    /// Only a production deployment can be rolled back.
    pub fn vercel_environment(&self) -> Option<Target> {
        if self.has_word("production") || self.has_word("rollback") {
            return Some(self.naming().target("environment", "production"));
        }
        None
    }

    /// The environment that one of these options gives, as in `-f environment=production`.
    pub fn stage_in(&self, options: &str) -> Option<Target> {
        for field in self
            .args()
            .values(options)
            .iter()
            .flat_map(|it| it.split(' '))
        {
            if let Some((input, value)) = field.split_once('=')
                && STAGE_INPUTS.contains(&input)
            {
                return Some(self.naming().target("environment", value));
            }
        }
        None
    }

    pub fn workflow(&self) -> Option<Target> {
        let workflow = self.operand_after(&["workflow", "run"])?;
        Some(self.naming().target("target of the workflow", &workflow))
    }

    /// The host that `scp` or `rsync` copies to. Its scratch space does not count.
    pub fn receiving_host(&self) -> Option<Target> {
        let args = self.args();
        let destination = args.operands().last()?;
        let (login, path) = destination.split_once(':')?;
        if login.contains('/') || path.starts_with("/tmp") {
            return None;
        }
        Some(self.naming().target("host", login.rsplit('@').next()?))
    }
}
