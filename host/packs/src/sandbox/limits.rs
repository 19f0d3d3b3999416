//! Every bound on a running pack. wasmtime's own defaults suit servers, and are far too generous here.

use guard_analysis::facts::written::Written;
use guard_base::model::{Analysis, Effect, Target};
use wasmtime::{Config, StoreLimits, StoreLimitsBuilder, WasmFeatures};

use crate::input_and_facts;
use crate::selectors::Check;

const BASE_MEMORY_BYTES: usize = 64 << 20;
/// A pack holds a command's text several times over: as it came, parsed, and in lower case.
const MEMORY_PER_BYTE: usize = 8;
const MEMORY_PER_ITEM: usize = 256;
const MAX_MEMORY_BYTES: usize = 1 << 30;
const MAX_STACK_BYTES: usize = 256 << 10;
const MAX_TABLE_ELEMENTS: usize = 10_000;
/// A component that `guard pack build` makes has its own module and a few that tie it to the host.
const MAX_CORE_INSTANCES: usize = 8;

/// What a pack can pass to one host function.
pub const MAX_HOST_CALL_BYTES: usize = 16 << 20;
/// Commands and effects that a pack can hold at once, besides two handles for each that the call has.
const BASE_HANDLES: usize = 200_000;
pub const MAX_REPORTS_PER_CHECK: usize = 16;
pub const MAX_SUBJECT_BYTES: usize = 4 << 10;
/// How much of its answers the host keeps during one check, to recognise a reported subject.
pub const MAX_REMEMBERED_BYTES: usize = 4 << 20;
pub const MAX_REGEX_BYTES: usize = 1 << 20;
/// The debug output that is kept of one example.
pub const MAX_DEBUG_LINES: usize = 100;
pub const MAX_DEBUG_CHARS: usize = 500;

/// A unit of fuel is about one instruction. The host has as much again for its answers, at these prices.
pub const HOST_CALL_PRICE: usize = 500;
pub const REGEX_PRICE: usize = 1_000_000;
/// For each byte that the host matches or parses. A byte that it only copies costs one.
pub const SCAN_PRICE: usize = 20;

const BASE_FUEL: u64 = 50_000_000;
/// More than can be burnt before a call's deadline.
const MAX_FUEL: u64 = 100_000_000_000;
const FUEL_PER_CHECK: u64 = 1_000_000;
const FUEL_PER_ITEM: u64 = 100_000;
const FUEL_PER_BYTE: u64 = 2_000;

pub fn engine_config() -> Config {
    // What Rust and C compilers emit by default for wasm32, and no more.
    let used = WasmFeatures::LIME1
        | WasmFeatures::BULK_MEMORY
        | WasmFeatures::REFERENCE_TYPES
        | WasmFeatures::COMPONENT_MODEL;
    let mut config = Config::new();
    config
        .wasm_features(WasmFeatures::all(), false)
        .wasm_features(used, true)
        .gc_support(false)
        .consume_fuel(true)
        .max_wasm_stack(MAX_STACK_BYTES)
        .memory_reservation(BASE_MEMORY_BYTES as u64)
        .memory_reservation_for_growth(BASE_MEMORY_BYTES as u64)
        .memory_guard_size(64 << 10)
        // Explicit checks need no signal handlers, which cost system calls and would displace the failsafe's.
        .signals_based_traps(false)
        // A pack's data is a few pages, which are quicker to copy than to map.
        .memory_init_cow(false)
        // Backtraces would carry a pack's own function names into messages, and make entries larger.
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .native_unwind_info(false)
        .debug_symbols(false);
    config
}

pub fn store_limits() -> StoreLimits {
    with_memory(BASE_MEMORY_BYTES)
}

fn with_memory(bytes: usize) -> StoreLimits {
    StoreLimitsBuilder::new()
        .memories(1)
        .memory_size(bytes)
        .tables(2)
        .table_elements(MAX_TABLE_ELEMENTS)
        .instances(MAX_CORE_INSTANCES)
        .trap_on_grow_failure(true)
        .build()
}

/// What a pack may use on one call. It grows with the call, so that a large honest one is not denied.
pub struct Budget {
    pub fuel: u64,
    pub handles: usize,
    pub store: StoreLimits,
}

impl Budget {
    pub fn new(analysis: &Analysis, checks: &[Check]) -> Self {
        let sizes: Vec<_> = (0..analysis.commands.len())
            .map(|position| Size::of(analysis, position))
            .collect();
        // Each check is paid for, and one look at every command of the call.
        let checked = checks.iter().map(|check| &sizes[check.command]);
        let fuel = checked
            .chain(&sizes)
            .map(Size::fuel)
            .fold(BASE_FUEL, u64::saturating_add);
        let largest = sizes.iter().map(Size::memory).max().unwrap_or_default();
        Self {
            fuel: fuel.min(MAX_FUEL),
            handles: BASE_HANDLES + 2 * (sizes.len() + analysis.effects().count()),
            store: with_memory(MAX_MEMORY_BYTES.min(BASE_MEMORY_BYTES + largest)),
        }
    }
}

/// How much a pack can learn about one command.
struct Size {
    /// Arguments, effects and facts.
    items: usize,
    bytes: usize,
    /// What the command writes is only searched by the host, so it takes none of the pack's memory.
    written: usize,
}

impl Size {
    fn of(analysis: &Analysis, position: usize) -> Self {
        let command = &analysis.commands[position];
        let args = command.args.iter().map(|arg| &arg.text);
        let texts: usize = args.chain(input_and_facts(command)).map(String::len).sum();
        let targets: usize = command.effects.iter().map(target_bytes).sum();
        Self {
            items: command.args.len() + command.effects.len() + command.facts.len(),
            bytes: command.program.len() + texts + targets,
            written: Written::by(analysis, position).bytes(),
        }
    }

    fn fuel(&self) -> u64 {
        FUEL_PER_CHECK
            + FUEL_PER_ITEM * self.items as u64
            + FUEL_PER_BYTE * (self.bytes + self.written) as u64
    }

    fn memory(&self) -> usize {
        MEMORY_PER_ITEM * self.items + MEMORY_PER_BYTE * self.bytes
    }
}

fn target_bytes(effect: &Effect) -> usize {
    match &effect.target {
        Target::File(file) => file.path.as_os_str().len(),
        Target::Url(url) => url.as_str().len(),
        Target::RemoteFile { path: text, .. } | Target::Named(text) => text.len(),
    }
}
