//! Each stage of a call, inside one process.

use std::rc::Rc;

use anyhow::Context;
use criterion::Criterion;
use guard::facts::{ExtraPaths, Facts};
use guard::packs::{Options, Pack, Runner, Subject, examples};
use guard::system::SampleHome;
use guard::{analysis, floor};

const CALLS: &[(&str, &str)] = &[
    ("plain", "git status --short"),
    (
        "pipeline",
        "cd src && grep -rn TODO . | sort | head -20; cargo test 2>&1 | tail -5",
    ),
    (
        "deletes",
        r#"T=$(mktemp -d) && for d in dist build; do cp -r "$d" "$T"; rm -rf "$d"/*; done"#,
    ),
];

fn main() -> anyhow::Result<()> {
    let mut criterion = Criterion::default().configure_from_args();
    let sample = SampleHome::new()?;
    let machine = sample.machine();
    for (name, text) in CALLS {
        let invocation = examples::invocation(&sample, text)?;
        let analyse = || analysis::analyse(&invocation, &machine, &|_, _| None);
        criterion.bench_function(&format!("analysis/{name}"), |bencher| bencher.iter(analyse));
        let analysis = analyse();
        criterion.bench_function(&format!("floor/{name}"), |bencher| {
            bencher.iter(|| floor::check(&analysis, &machine))
        });
    }

    let pack = Pack::bundled()
        .find(|pack| pack.name() == "git")
        .context("the git pack is not bundled")?;
    let loaded = Runner::new(&machine).load(&pack)?;
    criterion.bench_function("pack/load", |bencher| {
        bencher.iter(|| Runner::new(&machine).load(&pack))
    });

    let invocation = examples::invocation(&sample, "git push origin feature")?;
    let analysis = analysis::analyse(&invocation, &machine, &|_, _| None);
    let facts = Facts::new(&machine, sample.project.clone(), ExtraPaths::default());
    let (subject, options) = (
        Rc::new(Subject {
            invocation,
            analysis,
            facts,
        }),
        Options::default(),
    );
    loaded.call(&pack, &subject, &options)?;
    criterion.bench_function("pack/call", |bencher| {
        bencher.iter(|| loaded.call(&pack, &subject, &options))
    });

    criterion.final_summary();
    Ok(())
}
