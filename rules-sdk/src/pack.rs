/// Makes this crate a pack, named and versioned as in its `Cargo.toml`.
///
/// `pack![ONE, TWO]` makes a pack of [rules](crate::Rule). A pack that also describes
/// [programs](crate::Program) or names secret files lists its parts in this order, and may leave any out:
///
/// ```
/// rules_sdk::pack! {
///     rules: [],
///     programs: [rules_sdk::Program::new("persist").runs_after_operands(1)],
///     secret_names: ["*.acme-token"],
/// }
/// ```
#[macro_export]
macro_rules! pack {
    (
        $(rules: [$($rule:expr),* $(,)?] $(,)?)?
        $(programs: [$($program:expr),* $(,)?] $(,)?)?
        $(secret_names: [$($secret_name:expr),* $(,)?] $(,)?)?
    ) => {
        /// This pack's rules.
        pub const RULES: &[$crate::Rule] = &[$($($rule),*)?];

        #[doc(hidden)]
        pub const GUARD_PACK_CONTENTS: $crate::manifest::Contents = $crate::manifest::Contents {
            rules: RULES,
            programs: &[$($($program),*)?],
            secret_names: &[$($($secret_name),*)?],
        };

        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code, reason = "the manifest's section and the export's glue")]
        const _: () = {
            const fn manifest<const N: usize>() -> $crate::manifest::Json<N> {
                let about = env!("CARGO_PKG_DESCRIPTION");
                $crate::manifest::write_contents(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"), about, GUARD_PACK_CONTENTS)
            }

            #[unsafe(link_section = "guard-manifest")]
            static MANIFEST: [u8; manifest::<0>().length] = manifest().bytes;
            static ENTRIES: [$crate::entries::Entry; RULES.len()] = $crate::entries::entries(RULES);

            struct Pack;

            impl $crate::sys::Guest for Pack {
                fn check(call: &$crate::sys::Invocation, rule: String, command: &$crate::sys::Command) {
                    $crate::entries::check(&ENTRIES, call, &rule, command);
                }
            }

            $crate::sys::bindings::export!(Pack with_types_in $crate::sys::bindings);
        };
    };
    ($($rule:expr),+ $(,)?) => {
        $crate::pack! { rules: [$($rule),+] }
    };
}
