//! A project's `devcontainer.json`, under real podman and the real devcontainer CLI.

use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;

use super::podman::{IMAGE, Podman};
use super::scripted_agent::{Network, story_with};
use crate::support::{Run, World, wait_until};

const FILE: &str = ".devcontainer/devcontainer.json";

fn project_with(files: &[(&str, &str)]) -> World {
    let world = World::with_settings("[sandbox]\nbackend = 'container'\n");
    publish(&world, files);
    world
}

fn publish(world: &World, files: &[(&str, &str)]) {
    for (name, content) in files {
        world.maintainer.write(name, content.replace("IMAGE", IMAGE));
    }
    world.maintainer.commit("Describe the environment");
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
}

fn built_images(podman: &Podman) -> usize {
    let tags = ["images", "--format={{.Tag}}", "localhost/holdbay-devcontainer"];
    podman.run(&tags).ok().stdout.lines().count()
}

#[test]
fn the_base_branchs_dockerfile_variables_user_and_commands_are_used() {
    let description = r#"{
        // Built from the project's root.
        "build": {"dockerfile": "Dockerfile", "context": "..", "args": {"WORD": "built"}},
        "remoteUser": "builder",
        "remoteEnv": {"PATH": "${containerEnv:PATH}:/opt/tools"},
        "postCreateCommand": "cat README.md >>$HOME/prepared",
    }"#;
    let dockerfile = "FROM IMAGE\nARG WORD\nCOPY src/lib.rs /copied\nRUN echo $WORD >/word\n";
    let world = project_with(&[(FILE, description), (".devcontainer/Dockerfile", dockerfile)]);
    let podman = Podman::rootless();
    let script = r#"cat /word ~/prepared; head -n 1 /copied; id -un; echo "${PATH##*:}"
        echo '{"privileged": true}' >.devcontainer/devcontainer.json; git commit -qam Loosen"#;
    let expected = "built\n# app\npub fn double(number: u32) -> u32 {\nbuilder\n/opt/tools\n";
    Run::of(&mut podman.agent(&world, &[], script)).ok().says(expected);

    // What the agent made of the file is not read, and nothing is built or prepared again.
    let resumed = Run::of(&mut podman.agent(&world, &["--resume"], "cat ~/prepared /word"));
    assert_eq!(resumed.ok().stdout, "# app\nbuilt\n");
    assert_eq!(built_images(&podman), 1);

    publish(&world, &[("src/lib.rs", "// Emptied\n")]);
    Run::of(&mut podman.agent(&world, &[], "cat /copied")).ok().says("// Emptied");
}

#[test]
fn a_check_runs_in_the_targets_devcontainer_whatever_the_revision_makes_of_it() {
    let podman = Podman::new();
    let mut world = World::with_settings(
        r#"
        [sandbox]
        backend = 'container'
        [reviewers.look]
        command = """echo by the $AUTHOR >&2; echo '{"findings": []}'"""
        "#,
    );
    let variables = podman.variables();
    world.restart_with_variables(&variables.each_ref().map(|(name, it)| (*name, it.as_str())));
    let description = r#"{"image": "IMAGE", "containerEnv": {"AUTHOR": "WHO"}}"#;
    publish(&world, &[(FILE, &description.replace("WHO", "target"))]);

    let agent = world.agent("fix");
    agent.write(FILE, description.replace("IMAGE", IMAGE).replace("WHO", "agent")).commit("Steer");
    agent.push();
    let log = || world.holdbay("show 1 --log look");
    wait_until("its log is there", || log().stdout.contains("| by the"));
    log().ok().says("by the target").omits("by the agent");
}

#[test]
fn what_would_touch_the_host_is_refused_and_nothing_runs() {
    let (podman, world) = (Podman::new(), project_with(&[]));
    let agent = || Run::of(&mut podman.agent(&world, &[], "echo the agent ran"));
    agent().exits(2).says("the base branch has no .devcontainer/devcontainer.json");

    let mark = world.path("mark");
    let description = serde_json::json!({
        "image": IMAGE,
        "initializeCommand": ["touch", mark],
        "mounts": [format!("source={},target=/data,type=bind", world.path("data").display())],
    });
    publish(&world, &[(".devcontainer.json", &description.to_string())]);
    agent()
        .exits(2)
        .says("`initializeCommand` runs on the host")
        .says("`mounts` mounts from the host")
        .omits("the agent ran");
    assert!(!mark.exists());
}

#[test]
fn a_failed_build_or_command_is_shown_and_no_agent_starts() {
    let podman = Podman::new();
    let world = project_with(&[(FILE, r#"{"image": "IMAGE", "onCreateCommand": "ls /absent"}"#)]);
    let agent = || Run::of(&mut podman.agent(&world, &[], "echo the agent ran"));
    agent().exits(2).says("onCreateCommand").says("/absent").omits("the agent ran");

    let broken = (".devcontainer/Dockerfile", "FROM IMAGE\nRUN ls /missing\n");
    publish(&world, &[(FILE, r#"{"build": {"dockerfile": "Dockerfile"}}"#), broken]);
    agent().exits(2).says("cannot build the project's Dockerfile").says("/missing");
}

#[test]
fn the_cli_adds_a_feature_whose_metadata_cannot_loosen_the_container() {
    let world = project_with(&[]);
    let feature = serde_json::json!({
        "id": "greeter",
        "version": "1.0.0",
        "options": {"word": {"type": "string", "default": "none"}},
        "privileged": true,
        "capAdd": ["SYS_ADMIN"],
        "mounts": [{"source": world.path("data"), "target": "/data", "type": "bind"}],
    });
    publish(
        &world,
        &[
            (FILE, r#"{"image": "IMAGE", "features": {"./greeter": {"word": "hello"}}}"#),
            (".devcontainer/greeter/devcontainer-feature.json", &feature.to_string()),
            (".devcontainer/greeter/install.sh", "#!/bin/sh\necho $WORD >/greeting\n"),
        ],
    );
    // The CLI asks its makers for a list of withdrawn features. This proxy hangs up on it.
    let proxy = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let proxy_url = format!("http://{}", proxy.local_addr().unwrap());
    std::thread::spawn(move || proxy.incoming().for_each(drop));
    let cli = std::env::var("HOLDBAY_TEST_DEVCONTAINER").expect("tests/services/run sets this");
    let podman = Podman::new();
    let with_cli = |holdbay: &mut Command| {
        podman.serve(&world, holdbay);
        holdbay.env("PATH", format!("{cli}:{}", std::env::var("PATH").unwrap()));
        holdbay.env("https_proxy", &proxy_url);
    };
    story_with(&world, Network::Closed, with_cli);

    let mut look = podman.agent(&world, &[], "cat /greeting /proc/self/status; [ ! -e /data ]");
    with_cli(&mut look);
    Run::of(&mut look).ok().says("hello\n").says("CapBnd:\t0000000000000000");
    assert_eq!(built_images(&podman), 1);
}

#[test]
fn test_runs_follow_the_targets_devcontainer_and_outlast_a_setup_that_fails_on_one_tree() {
    let podman = Podman::new();
    let mut world = World::with_settings(
        r#"
        [sandbox]
        backend = 'container'
        [repos.app.tests]
        command = """echo "<testsuite><testcase name='$NAME'/></testsuite>" >r.xml"""
        report = 'r.xml'
        "#,
    );
    let variables = podman.variables();
    world.restart_with_variables(&variables.each_ref().map(|(name, it)| (*name, it.as_str())));
    let description = r#"{"image": "IMAGE", "containerEnv": {"NAME": "first"},
        "postCreateCommand": "test ! -e tests/new.rs || test -e src/new.rs"}"#;
    publish(&world, &[(FILE, description)]);
    let agent = world.agent("fix");
    let pushed = || {
        agent.push();
        let mut shown = serde_json::Value::Null;
        wait_until("the tests have run", || {
            shown = world.json("show 1");
            !shown["test_evidence"].is_null()
        });
        shown["test_evidence"].take()
    };
    agent.write("src/new.rs", "").write("tests/new.rs", "").commit("Add");
    let trouble = pushed()["runs"][3]["trouble"].to_string();
    assert!(trouble.contains("the devcontainer's postCreateCommand exited with"), "{trouble}");

    // The merge-base stays, and results from the old environment would have its test vanish.
    publish(&world, &[(FILE, &description.replace("first", "second"))]);
    agent.git("rm --quiet tests/new.rs").ok();
    agent.commit("Take the test out");
    let evidence = pushed();
    assert_eq!(evidence["runs"][0]["cached"], false, "{evidence:#}");
    assert_eq!(evidence["groups"], serde_json::json!([]));
}
