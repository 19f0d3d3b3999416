//! Every public path of the first release. If this stops compiling, a program that uses the library is broken.
//!
//! The patterns have no `..` where a program could leave it out, so a new field or case is noticed too.

#![allow(unused_imports, dead_code, deprecated)]

mod agents_hook {
    use guard::agents::hook::{read, serve};
}

mod agents_message {
    use guard::agents::message::{ASK_OPENING, FAULT, clean, explain, fault};
}

mod agents_programs {
    use guard::agents::programs::{folders_on_path, is_executable, named, stable_guard};
}

mod agents_vouch {
    use guard::agents::vouch::{covers_this_process, folder, for_hook_caller, for_this_process};
}

mod agents_wiring_change {
    use guard::agents::wiring::change::{Change, Text, read};

    fn uses_change(value: Change) {
        let Change { path: _, before: _, after: _, .. } = value;
        let _ = Change::apply;
    }
}

mod agents_wiring_codex_trust {
    use guard::agents::wiring::codex_trust::{CURE, Record, config_file, parse};

    fn uses_record() {
        let _ = (Record::needed, Record::is_in, Record::add_to, Record::remove_from);
    }
}

mod agents_wiring_line {
    use guard::agents::wiring::line::{Form, in_script, recognise, write};

    fn uses_form(value: Form) {
        match value {
            Form::Standard | Form::Plain | Form::Customised | Form::Shared => {}
        }
    }
}

mod agents_wiring_settings {
    use guard::agents::wiring::settings::{Entry, Settings, fields};

    fn uses_settings() {
        let _ = (
            Settings::parse,
            Settings::text,
            Settings::value,
            Settings::entries,
            Settings::add,
            Settings::shares_a_line,
            Settings::remove,
        );
    }

    fn uses_entry(value: Entry) {
        let Entry { line: _, form: _, group: _, hook: _ } = value;
    }
}

mod agents_wiring {
    use guard::agents::wiring::{connect, disconnect, trust_record};
}

mod agents {
    use guard::agents::{
        ALL, Agent, Answer, CLAUDE, CLINE, CODEX, COPILOT, CURSOR, GEMINI, OPENCODE, Reply, Request, WINDSURF, Wiring,
    };

    fn uses_request(value: Request) {
        let Request { invocation: _, asking: _ } = value;
    }

    fn uses_answer(value: Answer) {
        match value {
            Answer::Allow | Answer::Warn(_) | Answer::Ask(_) | Answer::Deny(_) => {}
        }
    }

    fn uses_reply(value: Reply) {
        match value {
            Reply::Silence | Reply::Json(_) | Reply::Blocked(_) => {}
        }
        let _ = (Reply::send, Reply::as_last_words);
    }

    fn uses_agent(value: Agent) {
        let Agent { name: _, title: _, folder: _, wiring: _, read: _, shell_payload: _, reply: _, heeds_exit_two: _ } =
            value;
        let _ =
            (Agent::named, Agent::hook_settings, Agent::files, Agent::is_in_use, Agent::is_installed, Agent::failure);
    }

    fn uses_wiring(value: Wiring) {
        match value {
            Wiring::Settings { file: _, entries: _ } | Wiring::Scripts { files: _, text: _ } => {}
        }
    }
}

mod analysis_programs {
    use guard::analysis::programs::{reading_files, worth_shimming};
}

mod analysis {
    use guard::analysis::{McpClasses, analyse};
}

mod audit_call_text {
    use guard::audit::call_text::{for_approval, plain, whole};
}

mod audit {
    use guard::audit::{Follower, Lifted, Log, Record, examine, latest, read_all};

    fn uses_follower() {
        let _ = (Follower::new, Follower::poll);
    }

    fn uses_lifted(value: Lifted) {
        let Lifted { rule: _, by: _ } = value;
    }

    fn uses_record(value: Record) {
        let Record {
            version: _,
            time: _,
            agent: _,
            conversation: _,
            cwd: _,
            project: _,
            tool: _,
            call: _,
            abridged: _,
            class: _,
            verdict: _,
            rules: _,
            reason: _,
            lifted: _,
            duration_us: _,
            unattended: _,
            job: _,
            tmux_pane: _,
            tmux_socket: _,
        } = value;
        let _ = Record::new;
    }

    fn uses_log() {
        let _ = (Log::new, Log::rotating_at, Log::path, Log::append);
    }
}

mod cli {
    use guard::cli::main;
}

mod confine_agent_folder {
    use guard::confine::agent_folder::{AgentFolder, workspace};

    fn uses_agent_folder() {
        let _ = (
            AgentFolder::new,
            AgentFolder::variable,
            AgentFolder::writable,
            AgentFolder::settings_files,
            AgentFolder::fill,
        );
    }
}

mod confine {
    use guard::confine::{Confinement, Needs, ensure_available};

    fn uses_confinement() {
        let _ = (Confinement::enter, Confinement::prepare, Confinement::check, Confinement::exposes_guard);
    }

    fn uses_needs(value: Needs) {
        let Needs { project: _, writable: _, readable: _ } = value;
    }
}

mod doctor_switches {
    use guard::doctor::switches::examine;
}

mod doctor {
    use guard::doctor::{Check, Report, Status, examine};

    fn uses_status(value: Status) {
        match value {
            Status::Ok | Status::Warning | Status::Problem => {}
        }
    }

    fn uses_check(value: Check) {
        let Check { subject: _, status: _, detail: _, cure: _ } = value;
    }

    fn uses_report(value: Report) {
        let Report { protected: _, checks: _ } = value;
    }
}

mod engine {
    use guard::engine::{APPROVED, Asking, Judgement, decide, is_unattended, judge, record_failure};

    fn uses_judgement(value: Judgement) {
        let Judgement { decision: _, subject: _, limits: _ } = value;
    }

    fn uses_asking(value: Asking) {
        match value {
            Asking::Possible | Asking::Impossible | Asking::AlreadyDone => {}
        }
    }
}

mod facts_git {
    use guard::facts::git::{Change, Config, Location, Pathspec, Repository, Unreadable};

    fn uses_config() {
        let _ = (Config::read, Config::values, Config::value, Config::remotes);
    }

    fn uses_location(value: Location) {
        let Location { root: _, git_dir: _, common_dir: _ } = value;
        let _ = (
            Location::around,
            Location::at,
            Location::new,
            Location::worktrees,
            Location::branch,
            Location::default_branches,
        );
    }

    fn uses_pathspec(value: Pathspec) {
        let Pathspec { path: _, excludes: _, .. } = value;
        let _ = (
            Pathspec::parse,
            Pathspec::start,
            Pathspec::matches,
            Pathspec::select,
            Pathspec::exclude_from,
            Pathspec::excluded_from,
        );
    }

    fn uses_change(value: Change) {
        match value {
            Change::None | Change::Deleted | Change::Staged | Change::Unstaged | Change::Conflicted => {}
        }
    }

    fn uses_repository(value: Repository) {
        let Repository { location: _, .. } = value;
        let _ = (
            Repository::commit,
            Repository::leads_to,
            Repository::is_new,
            Repository::ignores,
            Repository::ruling,
            Repository::new,
            Repository::tracked,
            Repository::path_of,
            Repository::is_submodule,
            Repository::change,
        );
    }
}

mod facts_secrets {
    use guard::facts::secrets::{holds_token, is_secret_file, is_secret_folder, is_secret_name, redact};
}

mod facts {
    use guard::facts::{ExtraPaths, Facts, Files, Stake, is_disposable_by_name, project_root};

    fn uses_files(value: Files) {
        match value {
            Files::Staged | Files::Tracked | Files::Untracked | Files::Ignored => {}
        }
    }

    fn uses_extra_paths(value: ExtraPaths) {
        let ExtraPaths { scratch: _, protected: _ } = value;
    }

    fn uses_stake(value: Stake) {
        let Stake { loss: _, description: _ } = value;
    }

    fn uses_facts(value: Facts) {
        let Facts { machine: _, project: _, .. } = value;
        let _ = (Facts::about_command, Facts::about_effect, Facts::new, Facts::with_budget, Facts::place, Facts::stake);
    }
}

mod facts_notes {
    use guard::facts::notes::{COMMITS, CREATES, RECURSES, REMOVES, RENAMES, STAGES, STASHES, UNSAVES};
}

mod failsafe {
    use guard::failsafe::{
        Failsafe, LastWords, arm, arm_with, executed_path, read_input, resolve_hosts_safely, watch_parser,
    };

    fn uses_last_words(value: LastWords) {
        let LastWords { stream: _, before: _, after: _, exit_code: _ } = value;
    }

    fn uses_failsafe() {
        let _ = (Failsafe::refuse_on_termination, Failsafe::stop_clock, Failsafe::disarm);
    }
}

mod floor {
    use guard::floor::{RULES, Rule, brings, check};

    fn uses_rule(value: Rule) {
        let Rule { id: _, doc: _, safer: _, fires: _, passes: _, .. } = value;
    }
}

mod model {
    use guard::model::{
        Analysis, Call, Choice, Class, Command, Content, Decision, Edit, Effect, Extent, FileTarget, FileUse, Finding,
        GitScope, Invocation, Loss, Mark, Marks, MissingField, Pattern, Place, Problem, Selection, State, Target, Test,
        Verdict, Word,
    };

    fn uses_missing_field(value: MissingField) {
        let MissingField { tool: _, field: _ } = value;
    }

    fn uses_analysis(value: Analysis) {
        let Analysis { commands: _, problems: _ } = value;
        let _ = (Analysis::class, Analysis::effects, Analysis::surely_before);
    }

    fn uses_command(value: Command) {
        let Command {
            program: _,
            spelled_path: _,
            args: _,
            cwd: _,
            input: _,
            effects: _,
            marks: _,
            facts: _,
            follows: _,
        } = value;
        let _ = (Command::marks_of, Command::default().noted("env", "").count());
    }

    fn uses_problem(value: Problem) {
        match value {
            Problem::Syntax(_) | Problem::Limit(_) | Problem::Unreadable(_) => {}
        }
    }

    fn uses_word(value: Word) {
        let Word { text: _, known: _ } = value;
    }

    fn uses_content(value: Content) {
        match value {
            Content::Whole(_)
            | Content::Appended(_)
            | Content::Edits(_)
            | Content::Patched
            | Content::CopiedFrom(_)
            | Content::MovedFrom(_) => {}
        }
        let _ = Content::adds;
    }

    fn uses_edit(value: Edit) {
        let Edit { old: _, new: _, everywhere: _ } = value;
    }

    fn uses_effect(value: Effect) {
        let Effect { class: _, target: _, marks: _, content: _, facts: _ } = value;
        let _ = (Effect::new, Effect::file, value.noted("mode"));
    }

    fn uses_extent(value: Extent) {
        match value {
            Extent::Entry | Extent::Tree | Extent::Selected(_) | Extent::Git(_) | Extent::Unknown(_) => {}
        }
    }

    fn uses_file_target(value: FileTarget) {
        let FileTarget { path: _, extent: _ } = value;
    }

    fn uses_git_scope(value: GitScope) {
        match value {
            GitScope::Unstaged
            | GitScope::Uncommitted
            | GitScope::Clean { untracked: _, ignored: _, directories: _, excludes: _ } => {}
        }
    }

    fn uses_target(value: Target) {
        match value {
            Target::File(_) | Target::RemoteFile { host: _, path: _ } | Target::Url(_) | Target::Named(_) => {}
        }
        let _ = (Target::kind, Target::host);
    }

    fn uses_call(value: Call) {
        match value {
            Call::Shell(_)
            | Call::Argv(_)
            | Call::Files(_)
            | Call::Fetch(_)
            | Call::Mcp { server: _, tool: _, input: _ }
            | Call::Other(_) => {}
        }
        let _ = Call::from_claude_tool;
    }

    fn uses_file_use(value: FileUse) {
        match value {
            FileUse::Read(_)
            | FileUse::Search { path: _, glob: _, shows_content: _ }
            | FileUse::Write(_, _)
            | FileUse::Delete(_)
            | FileUse::Move { from: _, to: _ } => {}
        }
        let _ = FileUse::matching;
    }

    fn uses_invocation(value: Invocation) {
        let Invocation {
            agent: _,
            conversation: _,
            tool: _,
            call: _,
            cwd: _,
            started_in: _,
            unattended: _,
            scratch: _,
        } = value;
        let _ = Invocation::new;
    }

    fn uses_marks() {
        let _ = (Marks::has, Marks::iter, Marks::when);
    }

    fn uses_pattern() {
        let _ = (Pattern::new, Pattern::ignoring_case, Pattern::text, Pattern::matches);
    }

    fn uses_choice(value: Choice) {
        let Choice { picked: _, certain: _, pruned: _ } = value;
    }

    fn uses_selection(value: Selection) {
        let Selection { spelled_root: _, min_depth: _, max_depth: _, follows_links: _, test: _, takes_trees: _ } =
            value;
        let _ = (
            Selection::from_depth,
            Selection::choose,
            Selection::takes_everything,
            Selection::names,
            Selection::filtered,
        );
    }

    fn uses_test(value: Test) {
        match value {
            Test::Always(_)
            | Test::Maybe
            | Test::Name(_)
            | Test::Path(_)
            | Test::Line(_, _)
            | Test::Kind(_)
            | Test::Empty
            | Test::Prune
            | Test::Pick
            | Test::Not(_)
            | Test::All(_)
            | Test::Any(_) => {}
        }
    }

    fn uses_decision(value: Decision) {
        let Decision { class: _, findings: _, approval_code: _, allowable_rules: _ } = value;
        let _ = (Decision::new, Decision::verdict);
    }

    fn uses_finding(value: Finding) {
        let Finding { rule: _, verdict: _, reason: _, safer: _, target: _, meter: _ } = value;
        let _ = Finding::is_floor;
    }

    fn uses_verdict(value: Verdict) {
        match value {
            Verdict::Allow | Verdict::Warn | Verdict::Ask | Verdict::Deny => {}
        }
    }
}

mod packs_authoring {
    use guard::packs::authoring::{build, bundled_crates, scaffold, source_digest};
}

mod packs_examples {
    use guard::packs::examples::{Outcome, ensure_passed, invocation, run};

    fn uses_outcome(value: Outcome) {
        let Outcome { rule: _, failure: _, cost: _ } = value;
    }
}

mod packs_keys {
    use guard::packs::keys::{generate, read_private, read_public};
}

mod packs_manifest {
    use guard::packs::manifest::{Manifest, Rule, check_name};

    fn uses_rule(value: Rule) {
        let Rule {
            id: _,
            verdict: _,
            doc: _,
            message: _,
            safer: _,
            programs: _,
            effects: _,
            only_unattended: _,
            only_if_set: _,
            meter: _,
            fires: _,
            passes: _,
            example_settings: _,
        } = value;
    }
}

mod packs_selectors {
    use guard::packs::selectors::{Check, pick, programs, rule_ids, table};

    fn uses_check(value: Check) {
        let Check { rule: _, command: _ } = value;
    }
}

mod packs_signature {
    use guard::packs::signature::{
        NAMESPACE, Rejection, beside, check_algorithm, fingerprint, key_text, new_key, sha256, sign, signer, typed_text,
    };

    fn uses_rejection(value: Rejection) {
        match value {
            Rejection::Unsigned
            | Rejection::Malformed
            | Rejection::Altered
            | Rejection::WrongNamespace(_)
            | Rejection::NotEd25519
            | Rejection::UnknownKey(_) => {}
        }
    }
}

mod packs_signed {
    use guard::packs::signed::{MAX_PACK_BYTES, MAX_SIGNATURE_BYTES, Signed, Verified, read_wasm};
}

mod packs_trust {
    use guard::packs::trust::{Signer, add, list, remove, signers, vouch};

    fn uses_signer(value: Signer) {
        let Signer { publisher: _, key: _ } = value;
        let _ = Signer::fingerprint;
    }
}

mod packs {
    use guard::packs::{
        Candidate, Loaded, Manifest, Options, Pack, Runner, Sandbox, Scope, Shelf, Signed, Subject, Terms, Verified,
        check, download, examine, inventory, is_reserved_for_guard, programs, rule_ids, unmet, warm_cache,
    };

    fn uses_manifest(value: Manifest) {
        let Manifest { name: _, version: _, description: _, rules: _ } = value;
        let _ = (Manifest::of, Manifest::from_json, Manifest::version, Manifest::full_id);
    }

    fn uses_signed(value: Signed) {
        let Signed { wasm: _, signature: _ } = value;
        let _ = (Signed::read, Signed::verify);
    }

    fn uses_verified(value: Verified) {
        let Verified { files: _, signer: _, sha256: _, manifest: _, .. } = value;
    }

    fn uses_candidate(value: Candidate) {
        let Candidate { pack: _, examples: _, .. } = value;
        let _ = (Candidate::vet, Candidate::install);
    }

    fn uses_terms(value: Terms) {
        let Terms { sha256: _, allow_downgrade: _, allow_new_publisher: _ } = value;
    }

    fn uses_pack(value: Pack) {
        match value {
            Pack::Bundled(_) | Pack::Installed(_) => {}
        }
        let _ = (
            Pack::bundled,
            Pack::installed,
            Pack::name,
            Pack::sha256,
            Pack::selectors,
            Pack::path,
            Pack::check_standing,
            Pack::verify,
            Pack::manifest,
        );
    }

    fn uses_runner() {
        let _ = (Runner::new, Runner::for_project, Runner::sandbox, Runner::load);
    }

    fn uses_loaded() {
        let _ = Loaded::call;
    }

    fn uses_sandbox() {
        let _ = (Sandbox::new, Sandbox::compile);
    }

    fn uses_scope(value: Scope) {
        match value {
            Scope::System | Scope::User => {}
        }
        let _ = (
            Scope::ALL,
            Scope::packs_folder,
            Scope::trust_store,
            Scope::trusts,
            Scope::flag,
            Scope::cannot_write,
            Scope::file_mode,
            Scope::create_folder,
        );
    }

    fn uses_shelf() {
        let _ = (Shelf::open, Shelf::remove, Shelf::repair);
    }

    fn uses_subject(value: Subject) {
        let Subject { invocation: _, analysis: _, facts: _ } = value;
    }

    fn uses_options(value: Options) {
        let Options { settings: _, switched_off: _, required: _ } = value;
    }
}

mod policy_agent_binary {
    use guard::policy::agent_binary::{Standing, locate, standing};

    fn uses_standing(value: Standing) {
        match value {
            Standing::Trusted | Standing::Untrusted | Standing::Unsafe => {}
        }
    }
}

mod policy_allowances {
    use guard::policy::allowances::{Allowance, grant, in_force, revoke};

    fn uses_allowance(value: Allowance) {
        let Allowance { rule: _, project: _, expires: _ } = value;
        let _ = Allowance::covers;
    }
}

mod policy_approvals {
    use guard::policy::approvals::{APPROVAL_LIFE, CODE_LIFE, Objection, Request, waiting};

    fn uses_request(value: Request) {
        let Request { agent: _, cwd: _, tool: _, call: _, objections: _, approved: _, expires: _, .. } = value;
        let _ = (Request::new, Request::code, Request::redeem, Request::submit, Request::approve);
    }

    fn uses_objection(value: Objection) {
        let Objection { rule: _, reason: _ } = value;
    }
}

mod policy_budgets {
    use guard::policy::budgets::{Limit, charge, check, spent_today};
}

mod policy_file {
    use guard::policy::file::{ConfigFile, CustomRule, Egress, Notifications, Paths, Security, Stats, Watch};

    fn uses_config_file(value: ConfigFile) {
        let ConfigFile {
            version: _,
            strict: _,
            locked: _,
            danger_patterns: _,
            patterns: _,
            rules: _,
            rule: _,
            paths: _,
            mcp: _,
            packs: _,
            require: _,
            security: _,
            egress: _,
            budgets: _,
            watch: _,
            notifications: _,
            stats: _,
        } = value;
    }

    fn uses_custom_rule(value: CustomRule) {
        let CustomRule { id: _, program: _, args: _, unless: _, verdict: _, message: _, meter: _ } = value;
        let _ = CustomRule::rule;
    }

    fn uses_paths(value: Paths) {
        let Paths { scratch: _, protected: _ } = value;
    }

    fn uses_security(value: Security) {
        let Security {
            restrict_tool_paths: _,
            python_sandbox: _,
            disable_remote_mcp: _,
            disable_external_llm: _,
            disable_auto_update: _,
            hard_max_iterations: _,
            trusted_cli_dirs: _,
        } = value;
    }

    fn uses_egress(value: Egress) {
        let Egress { allow: _, deny: _, unlisted: _ } = value;
    }

    fn uses_watch(value: Watch) {
        let Watch { interval: _, session: _, lines: _, block_danger: _, max_per_minute: _ } = value;
    }

    fn uses_notifications(value: Notifications) {
        let Notifications { enabled: _, sound: _, title: _ } = value;
    }

    fn uses_stats(value: Stats) {
        let Stats { enabled: _, log_file: _ } = value;
    }
}

mod policy_import {
    use guard::policy::import::{Becomes, Imported, read_all};

    fn uses_imported(value: Imported) {
        let Imported { file: _, key: _, becomes: _ } = value;
    }

    fn uses_becomes(value: Becomes) {
        match value {
            Becomes::Setting(_, _) | Becomes::Nothing(_) => {}
        }
    }
}

mod policy_person {
    use guard::policy::person::{NotAPerson, require};

    fn uses_not_a_person(value: NotAPerson) {
        match value {
            NotAPerson::NoTerminal | NotAPerson::BelowAgent(_) => {}
        }
    }
}

mod policy_trust {
    use guard::policy::trust::{grant, revoke};
}

mod policy {
    use guard::policy::{
        BROKEN_CONFIG, Budget, ConfigPath, Egress, Entry, Fault, FormatVersion, Grants, Haystack, HostPattern, Ignored,
        Interval, Job, Layer, Ledger, Level, McpClass, Origin, PROJECT_FILE, PackSettings, Policy, RuleLevel, Setting,
        Switch, TextPattern, Watch, config_path, examine, examine_state, nearest, selects,
    };

    fn uses_entry(value: Entry) {
        let Entry { key: _, value: _, origin: _, locked: _, note: _ } = value;
    }

    fn uses_egress(value: Egress) {
        let Egress { allow: _, deny: _, unlisted: _ } = value;
    }

    fn uses_fault(value: Fault) {
        let Fault { path: _, line: _, cause: _ } = value;
        let _ = Fault::in_toml;
    }

    fn uses_host_pattern() {
        let _ = (HostPattern::covers, HostPattern::as_str);
    }

    fn uses_grants(value: Grants) {
        let Grants { rules: _, hosts: _, paths: _, read: _ } = value;
        let _ = (
            Grants::futile_rule,
            Grants::cover_any_effect,
            Grants::cover_finding,
            Grants::cover_host,
            Grants::cover_effect,
        );
    }

    fn uses_job(value: Job) {
        let Job { name: _, grants: _, .. } = value;
        let _ = (Job::VARIABLE, Job::new, Job::current, Job::store);
    }

    fn uses_layer(value: Layer) {
        let Layer { origin: _, path: _, text: _, file: _, trusted: _ } = value;
        let _ = (Layer::read, Layer::parse);
    }

    fn uses_rule_level(value: RuleLevel) {
        let RuleLevel { selector: _, level: _, origin: _, locked: _, may_relax: _ } = value;
    }

    fn uses_ignored(value: Ignored) {
        let Ignored { key: _, origin: _, why: _ } = value;
    }

    fn uses_origin(value: Origin) {
        match value {
            Origin::Default
            | Origin::System
            | Origin::User
            | Origin::Project
            | Origin::AgentSentinel
            | Origin::Variable(_)
            | Origin::StrictMode => {}
        }
    }

    fn uses_haystack() {
        let _ = Haystack::new;
    }

    fn uses_text_pattern() {
        let _ = (TextPattern::as_str, TextPattern::regex, TextPattern::matches);
    }

    fn uses_config_path() {
        let _ = ConfigPath::below;
    }

    fn uses_level(value: Level) {
        match value {
            Level::Off | Level::Allow | Level::Warn | Level::Ask | Level::Deny => {}
        }
        let _ = Level::verdict;
    }

    fn uses_switch(value: Switch) {
        match value {
            Switch::RestrictToolPaths
            | Switch::PythonSandbox
            | Switch::DisableRemoteMcp
            | Switch::DisableExternalLlm
            | Switch::DisableAutoUpdate => {}
        }
        let _ = Switch::enforced_by;
    }

    fn uses_policy(value: Policy) {
        let Policy {
            project: _,
            strict: _,
            levels: _,
            scratch: _,
            protected: _,
            danger_patterns: _,
            custom_rules: _,
            mcp_classes: _,
            pack_settings: _,
            required_packs: _,
            switches: _,
            hard_max_iterations: _,
            trusted_cli_dirs: _,
            egress: _,
            budgets: _,
            watch: _,
            files: _,
            ignored: _,
            faults: _,
        } = value;
        let _ = (
            Policy::entries,
            Policy::load_for_watcher,
            Policy::level_of,
            Policy::switched_off,
            Policy::insists_on_asking,
            Policy::why_fixed,
            Policy::why_not_allowable,
            Policy::tries_to_change,
            Policy::is_on,
            Policy::lockdown_settings,
            Policy::danger_in,
            Policy::file_of,
            Policy::own_asking_rules,
            Policy::add_visits,
            Policy::load,
            Policy::of_file,
            Policy::all_faults,
            Policy::requirements,
            Policy::missing_packs,
            Policy::fault_findings,
            Policy::classes_of,
            Policy::pack_setting_sets,
        );
    }

    fn uses_mcp_class(value: McpClass) {
        let McpClass { tools: _, class: _, may_relax: _ } = value;
    }

    fn uses_pack_settings(value: PackSettings) {
        let PackSettings { pack: _, table: _, may_relax: _ } = value;
    }

    fn uses_budget(value: Budget) {
        let Budget { per_day: _, stops_asking: _ } = value;
    }

    fn uses_watch(value: Watch) {
        let Watch {
            interval: _,
            session: _,
            lines: _,
            block_danger: _,
            max_per_minute: _,
            patterns: _,
            notify: _,
            sound: _,
            title: _,
            stats: _,
            log_file: _,
        } = value;
    }
}

mod runner_checks {
    use guard::runner::checks::{Check, Obstacle, admit, foresee, is_set, kill_switch, person};

    fn uses_check(value: Check) {
        match value {
            Check::KillSwitch | Check::Lock | Check::Person | Check::DailyCap => {}
        }
    }

    fn uses_obstacle(value: Obstacle) {
        let Obstacle { check: _, reason: _ } = value;
    }
}

mod runner_history {
    use guard::runner::history::{BlockedCall, History, Outcome, Pass};

    fn uses_outcome(value: Outcome) {
        match value {
            Outcome::Skipped
            | Outcome::Refused
            | Outcome::Running
            | Outcome::Succeeded
            | Outcome::Yielded
            | Outcome::Failed
            | Outcome::TimedOut
            | Outcome::Stopped
            | Outcome::Crashed => {}
        }
        let _ = Outcome::is_bad_news;
    }

    fn uses_pass(value: Pass) {
        let Pass {
            file: _,
            started: _,
            ended: _,
            outcome: _,
            reason: _,
            times: _,
            iterations: _,
            blocked_count: _,
            blocked: _,
            log: _,
        } = value;
        let _ = (Pass::new, Pass::note_blocked_calls);
    }

    fn uses_blocked_call(value: BlockedCall) {
        let BlockedCall { time: _, rules: _, call: _ } = value;
    }

    fn uses_history() {
        let _ = (History::of, History::passes, History::started_today, History::add, History::complete);
    }
}

mod runner_keeper {
    use guard::runner::keeper::{Orders, serve};

    fn uses_orders(value: Orders) {
        let Orders { argv: _, cwd: _, env: _, confinement: _, lock: _, time_left: _ } = value;
    }
}

mod runner_schedule {
    use guard::runner::schedule::{Schedule, Scheduler};

    fn uses_scheduler(value: Scheduler) {
        match value {
            Scheduler::Cron | Scheduler::Systemd | Scheduler::Launchd => {}
        }
    }

    fn uses_schedule() {
        let _ = (Schedule::new, Schedule::entry);
    }
}

mod runner {
    use guard::runner::{Job, Plan, known_jobs, recent_passes, report_broken, run};

    fn uses_job(value: Job) {
        let Job {
            name: _,
            path: _,
            text: _,
            file: _,
            is_suspect: _,
            custody: _,
            cwd: _,
            project: _,
            timeout: _,
            daily_cap: _,
            idle_after: _,
            stop_file: _,
            disable_file: _,
            ownership_file: _,
            on_failure: _,
        } = value;
        let _ = (
            Job::load,
            Job::salvage,
            Job::folder,
            Job::command,
            Job::repeats,
            Job::grants,
            Job::ping_program,
            Job::protected_files,
        );
    }

    fn uses_plan(value: Plan) {
        let Plan {
            argv: _,
            env: _,
            agent: _,
            agent_folder: _,
            claude_settings: _,
            grants: _,
            max_iterations: _,
            warnings: _,
        } = value;
        let _ = (Plan::new, Plan::needs);
    }
}

mod shim_folder {
    use guard::shim::folder::{
        chosen, default, digest, first_on_path, for_job, for_mode, install, installed, on_path, remove, shims_in,
        wanted,
    };
}

mod shim {
    use guard::shim::{Mode, NOT_FOUND, REFUSED, exec_on_path, serve_if_shim};

    fn uses_mode(value: Mode) {
        let Mode { project: _, own_files: _, .. } = value;
        let _ = (Mode::of, Mode::variables, Mode::is_in, Mode::load, Mode::machine);
    }
}

mod system_accounts {
    use guard::system::accounts::{Account, home_of};

    fn uses_account(value: Account) {
        match value {
            Account::Current | Account::Named(_) => {}
        }
    }
}

mod system_job_mark {
    use guard::system::job_mark::{KEEPER_WORDS, PROTECTED_FILES, set};
}

mod system_notify {
    use guard::system::notify::Notification;

    fn uses_notification(value: Notification) {
        let Notification { title: _, body: _, sound: _ } = value;
        let _ = (Notification::send, Notification::command);
    }
}

mod system_paths {
    use guard::system::paths::{lexical, real, real_but_last, resolve};
}

mod system_process {
    use guard::system::process::{Process, agent_above, agent_named, ancestors};

    fn uses_process(value: Process) {
        let Process { id: _, parent: _, started: _, argv: _ } = value;
        let _ = (
            Process::agent,
            Process::program,
            Process::with_id,
            Process::is_in_foreground,
            Process::start_time,
            Process::all,
        );
    }
}

mod system_store {
    use guard::system::store::{
        create_private_folder, if_present, lock, open_regular, open_to_append, open_trusted, read_at_most,
        write_atomically,
    };
}

mod system_text {
    use guard::system::text::{printable, with_line_ends_of};
}

mod system {
    use guard::system::{Folders, Machine, SampleHome};

    fn uses_folders(value: Folders) {
        let Folders { config: _, data: _, cache: _, state: _, system: _ } = value;
    }

    fn uses_machine(value: Machine) {
        let Machine { env: _, home: _, folders: _, own_files: _ } = value;
        let _ = (Machine::current, Machine::with_env, Machine::var, Machine::passwd_home);
    }

    fn uses_sample_home(value: SampleHome) {
        let SampleHome { home: _, project: _, .. } = value;
        let _ = (
            SampleHome::new,
            SampleHome::env,
            SampleHome::machine,
            SampleHome::localise,
            SampleHome::write,
            SampleHome::commit_all,
            SampleHome::git,
        );
    }
}

mod watch {
    use guard::watch::{Level, Settings, run};

    fn uses_level(value: Level) {
        match value {
            Level::Debug | Level::Info | Level::Warn | Level::Error => {}
        }
    }

    fn uses_settings(value: Settings) {
        let Settings { policy: _, panes: _, dry_run: _, level: _ } = value;
    }
}

mod watch_judge {
    use guard::watch::judge::{SUBCOMMAND, serve};
}

#[test]
fn a_program_written_for_the_first_release_gets_its_verdict() {
    use guard::model::{Call, Invocation, Verdict};

    let world = crate::support::World::new();
    let call = Call::Shell("rm -rf ~".to_owned());
    let invocation = Invocation::new("check", "Bash", call, world.project.clone());
    let decision = guard::engine::judge(invocation, &world.machine()).decision;
    assert_eq!(decision.verdict(), Verdict::Deny);
    assert!(decision.findings[0].is_floor());
}
