//! Compares what guard finds in a Makefile with what `make -n` prints.
//!
//! Every recipe runs only `probe`, which does not exist, so the real make can do no harm.

use std::fs::File;
use std::time::{Duration, SystemTime};

use guard::analysis::analyse;
use guard::model::{Analysis, Class, Verdict};

use crate::support::World;

fn world_with(makefile: &str) -> World {
    let world = World::new();
    world.write("project/Makefile", makefile).unwrap();
    world
}

fn analysis(world: &World, text: &str) -> Analysis {
    analyse(&world.invocation(text), &world.machine(), &|_, _| None)
}

fn probes_found(world: &World, text: &str) -> Vec<String> {
    let analysis = analysis(world, text);
    assert!(analysis.problems.is_empty(), "{:?}", analysis.problems);
    let probes = analysis.commands.iter().filter(|it| it.program == "probe");
    probes
        .map(|probe| {
            let words: Vec<_> = probe.args.iter().map(|arg| arg.text.as_str()).collect();
            words.join(" ")
        })
        .collect()
}

fn probes_printed(world: &World, arguments: &str) -> Vec<String> {
    let output = world
        .program("make")
        .env("FROM_ENV", "outer")
        .arg("-n")
        .args(arguments.split_whitespace())
        .output()
        .expect("GNU make must be on the PATH");
    assert!(output.status.success(), "make {arguments}: {output:?}");
    let printed = String::from_utf8(output.stdout).unwrap();
    let printed = printed.replace("\\\n", " ");
    let probes = printed.lines().filter_map(|it| it.strip_prefix("probe"));
    probes
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

#[track_caller]
fn assert_agrees(world: &World, calls: &[&str]) {
    for arguments in calls {
        let printed = probes_printed(world, arguments);
        assert!(!printed.is_empty(), "make {arguments} runs nothing");
        let found = probes_found(world, &format!("FROM_ENV=outer make {arguments}"));
        assert_eq!(found, printed, "make {arguments}");
    }
}

#[test]
fn variables_of_every_flavour() {
    let world = world_with(
        "LATE = $(LATER)/a\nEARLY := $(LATER)/b\nLATER = x\nMAYBE ?= one\nMAYBE ?= two\n\
         LATE += $(LAST)\nEARLY += $(LAST)\nLAST = z # a comment\noverride KEPT = file\n\
         FROM_ENV = file\nNAME = LATER\n\
         LONG = a \\\n    b\n\
         define CANNED\nprobe first $@\n@probe second $(1)\nendef\n\
         all:\n\tprobe $(LATE) $(EARLY) ${MAYBE} $(KEPT) $(FROM_ENV) $($(NAME)) $(TYPO)/x\n\
         \t-@probe $(RM) $(LONG) \\\n\t\t$(CURDIR) $(MAKECMDGOALS) $(MAKEFILE_LIST)\n\t$(CANNED)\n\t$(call CANNED,given)\n",
    );
    let calls = [
        "",
        "all MAYBE=line KEPT=line LATER=y",
        "-e",
        "LATE+=more EARLY:=now",
        "-j 4",
    ];
    assert_agrees(&world, &calls);
}

/// macOS comes with make 3.81, which lacks these.
#[cfg(target_os = "linux")]
#[test]
fn assignments_that_newer_makes_have() {
    let world = world_with(
        "SAID != echo said\nGONE = here\nundefine GONE\nNOW ::= $(SAID)\nall:\n\tprobe $(SAID) $(GONE) $(NOW)\n",
    );
    assert_agrees(&world, &[""]);
}

#[test]
fn functions() {
    let calls = [
        "$(wildcard src/*.py none/* README.md missing)",
        "$(addprefix out/,$(LIST)) $(addsuffix .bak,$(LIST))",
        "$(patsubst %.c,obj/%.o,$(LIST)) $(LIST:.c=.o) $(LIST:%.c=%.d) $(subst /,-,$(LIST))",
        "$(foreach name,$(LIST),x/$(name)) $(call swap,a,b) $(call outer,a,b)",
        "$(if $(LIST),yes,no) $(if $(NONE),yes,no) $(if $(NONE),yes) $(or $(NONE),b) $(and a,b) $(and ,b)",
        "$(dir $(LIST)) $(notdir $(LIST)) $(basename $(LIST)) $(suffix $(LIST))",
        "$(abspath src/../x) $(realpath src missing) $(dir $(abspath $(lastword $(MAKEFILE_LIST))))",
        "$(filter %.c,$(LIST)) $(filter-out %.c c,$(LIST)) $(findstring b.c,$(LIST)) $(sort b a b)",
        "$(word 2,$(LIST)) $(words $(LIST)) $(wordlist 2,9,$(LIST)) $(firstword $(LIST)) $(join a b,1 2 3)",
        "$(strip  a  b ) $(origin LIST) $(origin NONE) $(origin FROM_ENV) $(flavor swap) $(value LIST)",
        "$(shell pwd) $(shell echo a; echo b) $(shell dirname a/b) $(shell uname -s)",
    ];
    let lines: String = calls.map(|call| format!("\tprobe {call}\n")).concat();
    let world = world_with(&format!(
        "LIST = a.c lib/b.c c d.e/f.h\nswap = $(2) $(1)\nouter = $(call swap,$(1))\nall:\n{lines}"
    ));
    assert_agrees(&world, &[""]);
}

#[test]
fn conditionals_and_includes() {
    let world = world_with(
        "include mk/*.mk\n-include missing.mk\n\
         ifeq ($(MODE),fast)\nOUT = fast\nelse ifneq \"$(MODE)\" \"\"\nOUT = other\nelse\n  OUT = none\nendif\n\
         ifdef MODE\nchosen:\n\tprobe with\nelse\nchosen:\n\tprobe without\nendif\n\
         all: chosen\n\tprobe $(OUT) $(SHARED)\nifndef MODE\n\tprobe inside\nendif\n\tprobe after\n",
    );
    let included = "SHARED := $(lastword $(MAKEFILE_LIST))\n.DEFAULT_GOAL := all\n";
    world.write("project/mk/shared.mk", included).unwrap();
    assert_agrees(&world, &["", "MODE=fast", "MODE=slow", "chosen"]);
}

#[test]
fn rules_of_every_kind() {
    let world = world_with(
        ".PHONY: all src\n.SECONDEXPANSION:\nall: b a b\n\tprobe $@ $< $^ $+\nall: c | order\n\
         a b c order src: ; probe $@ $(WHO)\nall: WHO = all\nb: WHO += b\nout/%: WHO = pattern\n\
         out/%.txt: src/%.py\n\tprobe $* $< $(@D) $(@F) $(WHO)\n\
         %.gz: %.txt\n\tprobe chain $<\n\
         clean-x clean-y: clean-%: \n\tprobe static $*\n\
         twice::\n\tprobe one\ntwice:: a\n\tprobe two\n\
         .py.lint:\n\tprobe suffix $<\n.SUFFIXES: .py .lint\n\
         define RULE\nmade-$(1):\n\tprobe $$@ $(1)\nendef\n$(foreach n,1 2,$(eval $(call RULE,$(n))))\n\
         late_NEEDS = a\nlate: $$($$@_NEEDS)\n\tprobe $^\n",
    );
    let calls = [
        "",
        "src a a",
        "out/main.txt",
        "out/util.gz",
        "clean-y",
        "twice",
        "src/main.lint",
        "made-2",
        "late",
    ];
    assert_agrees(&world, &calls);
}

#[test]
fn only_targets_that_are_out_of_date_are_made() {
    let world = world_with(
        "all: fresh stale drafts forced\n\tprobe all\nfresh stale: README.md\n\tprobe $@\n\
         drafts:\n\tprobe $@\nforced: FORCE\n\tprobe $@\nFORCE:\n",
    );
    let hour = Duration::from_secs(3600);
    let now = SystemTime::now();
    for (name, time) in [
        ("fresh", now + hour),
        ("stale", now - hour),
        ("forced", now + hour),
    ] {
        let file = File::create(world.project.join(name)).unwrap();
        file.set_modified(time).unwrap();
    }
    assert_agrees(&world, &["", "-B", "-o stale"]);
}

#[test]
fn makes_within_makes() {
    let world = world_with(
        "export SHARED = top\nPRIVATE = top\nall:\n\t$(MAKE) -C src inner GIVEN=1\n\tcd src && $(MAKE) -f other.mk\n",
    );
    let inner = "OUT = inner\nfirst:\n\tprobe first\ninner:\n\tprobe $(SHARED) $(PRIVATE) $(GIVEN) $(OUT) $(MAKELEVEL) $(CURDIR)\n";
    world.write("project/src/Makefile", inner).unwrap();
    let other = "include Makefile\n";
    world.write("project/src/other.mk", other).unwrap();
    assert_agrees(&world, &["", "OUT=line", "-C src", "-C src -C .. -s"]);
}

#[test]
fn a_makefile_with_windows_line_ends_reads_the_same() {
    let world = world_with("OUT = a\r\n\r\nall: b\r\n\tprobe $(OUT)/x\r\nb:\r\n\tprobe b\r\n");
    assert_eq!(probes_found(&world, "make"), ["b", "a/x"]);
}

#[test]
fn a_dry_run_runs_only_what_make_would() {
    let world = world_with(
        "X := $(shell probe shell)\nall:\n\tprobe plain\n\t+probe forced\n\tprobe beside; $(MAKE) -f inner.mk\n",
    );
    let inner = "all:\n\tprobe inner\n";
    world.write("project/inner.mk", inner).unwrap();
    for option in ["-n", "--dry-run", "-q", "-t", "-sn"] {
        let found = probes_found(&world, &format!("make {option}"));
        assert_eq!(found, ["shell", "forced", "beside"], "{option}");
    }
}

#[test]
fn every_branch_of_an_undecided_condition_is_followed_once() {
    let world = world_with(
        "CPU := $(shell uname -m)\nifeq ($(CPU),a)\nOUT = a\nelse ifeq ($(CPU),b)\nOUT = b\nelse\nOUT = c\nendif\n\
         all:\n\tprobe always\n\tprobe $(OUT)\n",
    );
    assert_eq!(probes_found(&world, "make"), ["always", "a", "b", "c"]);
}

#[test]
fn make_still_counts_as_unseen_code() {
    let world = world_with("all:\n\t@echo done\n");
    let analysis = analysis(&world, "make");
    let effects = &analysis.commands[0].effects;
    assert!(effects.iter().any(|it| it.class == Class::Unknown));
}

#[test]
fn a_secret_in_an_included_file_stays_out_of_the_analysis() {
    let world = world_with("include .env\nexport\nall:\n\tprobe $(PORT) $(API_TOKEN)\n");
    let settings = "PORT=8080\nAPI_TOKEN=hunter2hunter2\n";
    world.write("project/.env", settings).unwrap();
    assert_eq!(probes_found(&world, "make"), ["8080 $API_TOKEN"]);
    assert!(!format!("{:?}", analysis(&world, "make").commands).contains("hunter2"));
}

#[test]
fn a_makefile_without_end_is_an_ask() {
    let doubling: String = (0..40)
        .map(|level| format!("V{} := $(V{level})$(V{level})\n", level + 1))
        .collect();
    for makefile in [
        "A = $(A)\nall:\n\tprobe $(A)\n".to_owned(),
        "include Makefile\n".to_owned(),
        format!("V0 = text\n{doubling}"),
    ] {
        world_with(&makefile).assert_verdict(Verdict::Ask, "make");
    }
}
