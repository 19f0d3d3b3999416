//! Runs just's recipes: their arguments, their dependencies and their lines.

use std::collections::{HashMap, HashSet, VecDeque};
use std::mem;
use std::path::PathBuf;
use std::rc::Rc;

use rules_sdk::matches_any;

use super::super::{files, steps};
use super::module::{Module, plain_shell};
use super::syntax::{Expr, Recipe};
use super::values::{Locals, Values};
use crate::analysis::limits;
use crate::analysis::programs::{interpreters, recipe_commands};
use crate::analysis::run::Run;

#[derive(Default)]
pub struct Recipes {
    submodules: HashMap<PathBuf, Rc<Module>>,
    /// A recipe runs once for the same arguments.
    done: HashSet<(PathBuf, String, Vec<String>)>,
    depth: usize,
    /// A check has surely failed, and just has ended there.
    has_stopped: bool,
}

/// What a recipe is given: words for its parameters in order, and values for those that are options.
#[derive(Default)]
struct Arguments {
    words: Vec<String>,
    options: Locals,
}

impl Recipes {
    /// Runs what a command line names, or else the default recipe. Says whether the first was there.
    pub fn run_all(&mut self, run: &mut Run, root: &Rc<Module>, mut words: &[&str]) -> bool {
        let mut has_run = false;
        while !has_run || !words.is_empty() {
            let Some((module, recipe)) = self.find(run, root, &mut words) else {
                break;
            };
            let arguments = take_arguments(run, &module, &recipe, &mut words);
            self.run_recipe(run, &module, &recipe, &arguments);
            has_run = true;
        }
        has_run
    }

    /// Takes the words that name a recipe, as in `db::reset` or `db reset`.
    fn find(
        &mut self,
        run: &mut Run,
        module: &Rc<Module>,
        words: &mut &[&str],
    ) -> Option<(Rc<Module>, Rc<Recipe>)> {
        let split = |path: &str| -> VecDeque<String> {
            path.split_terminator("::").map(str::to_owned).collect()
        };
        let mut module = Rc::clone(module);
        let mut names = VecDeque::new();
        for _ in 0..limits::NESTING {
            if names.is_empty() {
                let default = module.justfile.default_recipe.as_deref();
                names = split(words.split_off_first().copied().or(default)?);
            }
            let name = names.pop_front()?;
            if let Some(recipe) = module.justfile.recipes.get(&name) {
                return Some((Rc::clone(&module), Rc::clone(recipe)));
            } else if let Some(target) = module.justfile.aliases.get(&name) {
                names = split(target);
            } else if let Some(file) = module.file_of_submodule(run, &name) {
                module = self.submodule(run, &module, file)?;
            } else {
                leave_unread(run, &module, &name);
                return None;
            }
        }
        None
    }

    fn submodule(&mut self, run: &mut Run, parent: &Module, file: PathBuf) -> Option<Rc<Module>> {
        if let Some(module) = self.submodules.get(&file) {
            return Some(Rc::clone(module));
        }
        let module = steps::apart(run, |run| {
            enter(run, parent);
            Module::load(run, &parent.call, &file)
        })?;
        self.submodules.insert(file, Rc::clone(&module));
        Some(module)
    }

    fn run_recipe(
        &mut self,
        run: &mut Run,
        module: &Rc<Module>,
        recipe: &Recipe,
        arguments: &Arguments,
    ) {
        let key = (
            module.file.clone(),
            recipe.name.clone(),
            arguments.words.clone(),
        );
        let frame = format!("{}#{}", files::word(&module.file), recipe.name);
        let words = arguments.words.iter().cloned().collect();
        if self.has_stopped
            || !self.done.insert(key)
            || !steps::may_start(run, self.depth)
            || !run.walker.enter_with(&frame, words, &run.scope)
        {
            return;
        }
        self.depth += 1;
        steps::apart(run, |run| {
            enter(run, module);
            if let Some((locals, positional)) = bind(run, module, recipe, arguments) {
                let values = Values::new(module, &locals);
                self.run_dependencies(run, module, recipe, values, false);
                if !self.has_stopped {
                    self.has_stopped = steps::apart(run, |run| {
                        run_body(run, module, recipe, &locals, &positional)
                    });
                }
                self.run_dependencies(run, module, recipe, values, true);
            }
        });
        self.depth -= 1;
        run.walker.close_frame();
    }

    fn run_dependencies(
        &mut self,
        run: &mut Run,
        module: &Rc<Module>,
        recipe: &Recipe,
        values: Values,
        are_later: bool,
    ) {
        if module.call.skips_dependencies {
            return;
        }
        for dependency in &recipe.dependencies {
            let path = [dependency.path.as_str()];
            if dependency.is_later == are_later
                && let Some((module, recipe)) = self.find(run, module, &mut path.as_slice())
            {
                let arguments = Arguments {
                    words: values.all(run, &dependency.arguments),
                    options: Locals::new(),
                };
                self.run_recipe(run, &module, &recipe, &arguments);
            }
        }
    }
}

/// Takes on the module's environment, and keeps what is known about values.
fn enter(run: &mut Run, module: &Module) {
    let outer = mem::replace(&mut run.scope, module.scope.clone());
    run.scope.filled = outer.filled;
}

/// The recipe may be one that does not parse. Where none has its name, it may be any of them.
fn leave_unread(run: &mut Run, module: &Module, name: &str) {
    let unread = &module.justfile.unread;
    let is_among_them = unread.iter().any(|(first_word, _)| first_word == name);
    for (first_word, text) in unread {
        if first_word == name || !is_among_them {
            files::leave_unparsed(run, &module.file, text);
        }
    }
}

/// A recipe takes as many words as it has parameters for, and the next word names another recipe.
fn take_arguments(
    run: &mut Run,
    module: &Module,
    recipe: &Recipe,
    words: &mut &[&str],
) -> Arguments {
    let options = options_of(run, module, recipe);
    let is_option = |name: &str| options.iter().any(|option| option.parameter == name);
    let mut room = 0_usize;
    for parameter in recipe.parameters.iter().filter(|it| !is_option(&it.name)) {
        room = parameter
            .repeats
            .map_or(room.saturating_add(1), |_| usize::MAX);
    }
    let mut arguments = Arguments::default();
    while let Some((&word, mut rest)) = words.split_first() {
        let (spelling, attached) = match word.split_once('=') {
            Some((spelling, value)) => (spelling, Some(value)),
            None => (word, None),
        };
        if let Some(option) = options.iter().find(|option| option.spelling == spelling) {
            let value = option.value.as_deref().or(attached);
            let value = value.or_else(|| rest.split_off_first().copied());
            let value = value.unwrap_or_default().to_owned();
            arguments.options.insert(option.parameter.clone(), value);
        } else if arguments.words.len() < room {
            arguments.words.push(word.to_owned());
        } else {
            break;
        }
        *words = rest;
    }
    arguments
}

/// One spelling of a parameter that `[arg]` makes an option.
struct RecipeOption {
    parameter: String,
    spelling: String,
    /// What it stands for, if it is a flag.
    value: Option<String>,
}

fn options_of(run: &mut Run, module: &Module, recipe: &Recipe) -> Vec<RecipeOption> {
    let locals = Locals::new();
    let values = Values::new(module, &locals);
    let mut options = Vec::new();
    for attribute in recipe.attributes.iter().filter(|it| it.name == "arg") {
        let Some(Expr::Text(parameter)) = attribute.arguments.first() else {
            continue;
        };
        let mut keyword = |name: &str| Some(values.of(run, attribute.keywords.get(name)?));
        let is_long = |it: &Expr| matches!(it, Expr::Name(name) if name == "long");
        let mut long = keyword("long");
        if attribute.arguments.iter().any(is_long) {
            long = Some(parameter.clone());
        }
        let spellings = [
            long.map(|name| format!("--{name}")),
            keyword("short").map(|letter| format!("-{letter}")),
        ];
        for spelling in spellings.into_iter().flatten() {
            options.push(RecipeOption {
                parameter: parameter.clone(),
                spelling,
                value: keyword("value"),
            });
        }
    }
    options
}

/// The parameters' values, and the same as a shell's arguments. Nothing if one is missing, since just stops there.
fn bind(
    run: &mut Run,
    module: &Module,
    recipe: &Recipe,
    arguments: &Arguments,
) -> Option<(Locals, Vec<String>)> {
    let options = options_of(run, module, recipe);
    let (mut locals, mut positional) = (Locals::new(), vec![recipe.name.clone()]);
    let mut words = arguments.words.iter().cloned();
    for parameter in &recipe.parameters {
        let mut given: Vec<String> = if options.iter().any(|it| it.parameter == parameter.name) {
            Vec::from_iter(arguments.options.get(&parameter.name).cloned())
        } else if parameter.repeats.is_some() {
            words.by_ref().collect()
        } else {
            Vec::from_iter(words.next())
        };
        if given.is_empty() {
            match &parameter.default {
                Some(default) => given.push(Values::new(module, &locals).of(run, default)),
                None if parameter.repeats == Some('*') => {}
                // A dependency passes an option by its position.
                None => given.push(words.next()?),
            }
        }
        locals.insert(parameter.name.clone(), given.join(" "));
        positional.extend(given);
    }
    Some((locals, positional))
}

/// Says whether just surely stops in it.
fn run_body(
    run: &mut Run,
    module: &Module,
    recipe: &Recipe,
    locals: &Locals,
    words: &[String],
) -> bool {
    let values = Values::new(module, locals);
    prepare(run, module, recipe, locals);
    let is_positional = module.justfile.is_set("positional-arguments")
        || recipe.attribute("positional-arguments").is_some();
    let words = if is_positional { words } else { &[] };
    let words: Vec<_> = words.iter().map(String::as_str).collect();

    if let Some(interpreter) = interpreter_of(run, module, recipe, values) {
        let script = values.all(run, &recipe.lines).join("\n") + "\n";
        if module.has_failed.get() {
            return true;
        }
        run_script(run, &recipe.name, &interpreter, &script, &words);
        return false;
    }
    let mut command = String::new();
    for (index, line) in recipe.lines.iter().enumerate() {
        command += values.of(run, line).trim_start();
        if command.ends_with('\\') && index + 1 < recipe.lines.len() {
            command.pop();
        } else if module.has_failed.get()
            || run_command(run, module, &mem::take(&mut command), &words)
        {
            return true;
        }
    }
    false
}

/// Says whether just surely stops at it. After a `-` or a `?`, a failure does not end just.
fn run_command(run: &mut Run, module: &Module, line: &str, words: &[&str]) -> bool {
    let command = line.trim_start_matches(['@', '-', '?']);
    let may_fail = line[..line.len() - command.len()].contains(['-', '?']);
    if may_fail || plain_shell(&module.shell).is_none() {
        module.run_line(run, command, words);
        return false;
    }
    recipe_commands::stops(run, command, |run, text| module.run_line(run, text, words))
}

/// Sets the recipe's directory and environment.
fn prepare(run: &mut Run, module: &Module, recipe: &Recipe, locals: &Locals) {
    let stays = recipe.attribute("no-cd").is_some() || module.justfile.is_set("no-cd");
    run.change_dir(if stays {
        &module.call.started_in
    } else {
        &module.work_folder
    });
    for parameter in &recipe.parameters {
        if (parameter.is_exported || module.justfile.is_set("export"))
            && let Some(value) = locals.get(&parameter.name)
        {
            run.set_var(&parameter.name, value);
        }
    }
    for attribute in &recipe.attributes {
        if ["working-directory", "env"].contains(&attribute.name.as_str()) {
            match &Values::new(module, locals).all(run, &attribute.arguments)[..] {
                [folder] => run.change_dir(&files::within(run, &module.work_folder, folder)),
                [name, value] => run.set_var(name, value),
                _ => {}
            }
        }
    }
}

/// The program that runs the whole body, if the recipe has a shebang or `[script]`.
fn interpreter_of(
    run: &mut Run,
    module: &Module,
    recipe: &Recipe,
    values: Values,
) -> Option<Vec<String>> {
    if let Some(script) = recipe.attribute("script") {
        let mut argv = values.all(run, &script.arguments);
        if argv.is_empty() {
            argv = module.setting(run, "script-interpreter");
        }
        if argv.is_empty() {
            argv = vec!["sh".to_owned(), "-eu".to_owned()];
        }
        return Some(argv);
    }
    let line = values.of(run, recipe.shebang.as_ref()?);
    Some(line.split_whitespace().map(str::to_owned).collect())
}

/// just saves the body in a temporary file, and hands that to the interpreter.
fn run_script(run: &mut Run, name: &str, interpreter: &[String], script: &str, words: &[&str]) {
    if let Some(options) = plain_shell(interpreter) {
        return steps::shell(run, script, options, words);
    }
    let programs = interpreter
        .iter()
        .filter_map(|word| word.rsplit('/').next());
    let is_among = |names: &[&str]| programs.clone().any(|name| matches_any(names, name));
    let arguments = words.get(1..).unwrap_or_default();
    let mut file = format!("/tmp/just/{name}");
    if is_among(&["uv", "python*"]) {
        return interpreters::python_on_disk(run, &format!("{file}.py"), script, arguments);
    }
    if is_among(&["pwsh*", "powershell*"]) {
        file += ".ps1";
    }
    run.remember(&file, script, true);
    let mut argv: Vec<_> = interpreter.iter().map(String::as_str).collect();
    argv.push(&file);
    argv.extend(arguments);
    run.exec(&argv);
}
