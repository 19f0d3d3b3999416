//! The workspace, stack or stage that an infrastructure tool would change.

use std::fs;
use std::path::{Path, PathBuf};

use guard_base::system::paths;

use super::environment::file_name;
use super::files::parse_yaml;
use super::naming::Target;
use super::setting::{Choice, Setting};

/// Terraform variables that say which environment is meant.
const STAGE_VARIABLES: &[&str] = &["env", "environment", "stage"];

impl Setting<'_> {
    /// The workspace or stack decides what is disposable. Any other sign can only say production.
    pub fn stack(&self) -> Option<Target> {
        let own = match self.program() {
            "pulumi" => self.pulumi_stack(),
            "terraform" | "terragrunt" => self.workspace(),
            _ => self.stage(),
        };
        let mut others = Vec::new();
        for file in self.args().values("-var-file --var-file -backend-config") {
            if !file.contains('=') {
                others.push(self.naming().target("stack of", &telling_part(file)));
            }
        }
        for name in STAGE_VARIABLES {
            let settings = self.args().values("-var --var -c --context");
            let given = settings
                .iter()
                .find_map(|it| it.strip_prefix(name)?.strip_prefix('='));
            let value = given
                .map(str::to_owned)
                .or(self.var(&format!("TF_VAR_{name}")));
            others.extend(value.map(|it| self.naming().target("environment", &it)));
        }
        others.extend(self.folder_in_project());
        others.extend(self.aws_profile());
        others.retain(Target::is_production);
        Target::from_signs(own.into_iter().chain(others).collect())
    }

    fn stack_folder(&self) -> Option<PathBuf> {
        let folder = self.option("-chdir -C --cwd --working-dir --terragrunt-working-dir");
        Some(paths::real(&self.path(folder.as_deref().unwrap_or("."))?))
    }

    /// Many projects keep each environment in a folder of its own, such as `envs/prod`.
    fn folder_in_project(&self) -> Option<Target> {
        let folder = self.stack_folder()?;
        let relative = folder.strip_prefix(paths::real(&self.facts.project)).ok()?;
        Some(
            self.naming()
                .target("stack in", &telling_part(relative.to_str()?)),
        )
    }

    fn workspace(&self) -> Option<Target> {
        let workspaces = match self.var("TF_WORKSPACE") {
            Some(workspace) => vec![workspace],
            None => Self::candidates(self.chosen_here("workspace"), || {
                let data = self.var("TF_DATA_DIR");
                let data = self
                    .stack_folder()?
                    .join(data.as_deref().unwrap_or(".terraform"));
                Some(self.text_of(&data.join("environment"))?.trim().to_owned())
            }),
        };
        self.gravest_of("workspace", &workspaces)
    }

    /// What an earlier `workspace select` or `stack select` has chosen in the same folder.
    fn chosen_here(&self, noun: &str) -> Option<Choice> {
        self.chosen(|earlier| {
            if earlier.program() != self.program() || earlier.stack_folder() != self.stack_folder()
            {
                return None;
            }
            let mut verbs = ["select", "new", "init"].into_iter();
            verbs.find_map(|verb| earlier.operand_after(&[noun, verb]))
        })
    }

    fn pulumi_stack(&self) -> Option<Target> {
        let stacks = match self.option("-s --stack").or(self.var("PULUMI_STACK")) {
            Some(stack) => vec![stack],
            None => Self::candidates(self.chosen_here("stack"), || self.selected_stack()),
        };
        self.gravest_of("stack", &stacks)
    }

    /// Pulumi keeps the selected stack in a file that is named for the project and a hash of its path.
    /// With several checkouts of one project, production counts if any of them has selected it.
    fn selected_stack(&self) -> Option<String> {
        let project = self.text_of(&self.stack_folder()?.join("Pulumi.yaml"))?;
        let project: serde_json::Value = parse_yaml(&project)?;
        let prefix = format!("{}-", project["name"].as_str()?);
        let home = self.var("PULUMI_HOME");
        let folder = self
            .path(home.as_deref().unwrap_or("~/.pulumi"))?
            .join("workspaces");

        let mut stacks = Vec::new();
        for entry in fs::read_dir(folder).ok()?.flatten() {
            if let Some(rest) = entry.file_name().to_string_lossy().strip_prefix(&prefix)
                && rest.matches('-').count() == 1
                && let Some(text) = self.text_of(&entry.path())
                && let Ok(workspace) = serde_json::from_str::<serde_json::Value>(&text)
            {
                stacks.extend(workspace["stack"].as_str().map(str::to_owned));
            }
        }
        if stacks.len() == 1 {
            return stacks.pop();
        }
        stacks
            .into_iter()
            .find(|it| self.naming().is_production(it))
    }

    fn stage(&self) -> Option<Target> {
        match self.option("-s --stage --config-env --stack-name") {
            Some(stage) => Some(self.naming().target("stage", &stage)),
            None => {
                let stack = self.operand_after(&["deploy"]);
                Some(
                    self.naming()
                        .target("stack", &stack.or(self.operand_after(&["destroy"]))?),
                )
            }
        }
    }
}

/// The part of a path that may name an environment. Terragrunt's users keep all of theirs below `live`.
pub fn telling_part(path: &str) -> String {
    if Path::new(path).is_absolute() {
        return file_name(path).to_owned();
    }
    let parts = path.split('/').filter(|part| !part.ends_with("live"));
    parts.collect::<Vec<_>>().join("/")
}
