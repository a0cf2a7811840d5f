//! libFuzzer around the target that `HOLDBAY_FUZZ_TARGET` names. Without one, it lists them all.

#![no_main]

use std::sync::LazyLock;

use holdbay_fuzz::{TARGETS, Target};

#[expect(clippy::print_stdout, reason = "`fuzz/run` reads the list")]
static CHOSEN: LazyLock<&Target> = LazyLock::new(|| {
    let Ok(name) = std::env::var("HOLDBAY_FUZZ_TARGET") else {
        for Target { name, sources, .. } in TARGETS {
            println!("{name} {}", sources.join(" "));
        }
        std::process::exit(0);
    };
    TARGETS.iter().find(|target| target.name == name).expect("a target has that name")
});

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&CHOSEN); }, |input: &[u8]| (CHOSEN.run)(input));
