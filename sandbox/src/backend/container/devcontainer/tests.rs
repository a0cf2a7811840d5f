use std::fs;
use std::os::unix::fs::symlink;

use tempfile::TempDir;

use super::*;

/// A project, beside a folder that is not part of it.
struct Project(TempDir);

impl Project {
    fn with(description: impl AsRef<[u8]>) -> Self {
        let project = Self(TempDir::new().unwrap());
        fs::create_dir(project.path("")).unwrap();
        project.write("../outside/Dockerfile", "FROM private");
        project.write(".devcontainer/Dockerfile", "FROM base");
        project.write(".devcontainer/tool/install.sh", "true");
        project.write(LOCATIONS[0], description);
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("project").join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn link(&self, name: &str, to: &str) {
        symlink(self.path(to), self.path(name)).unwrap();
    }

    fn read(&self) -> Result<Devcontainer> {
        Devcontainer::read(&self.path(""))
    }

    #[track_caller]
    fn is_refused(&self, why: &str) {
        let error = self.read().unwrap_err().to_string();
        assert!(error.contains(why), "expected {why:?} in: {error}");
    }
}

#[test]
fn what_reaches_the_host_or_loosens_the_container_is_refused_by_name() {
    for (keys, why) in [
        (r#""initializeCommand": "make""#, "`initializeCommand` runs on the host"),
        (r#""\u0069nitializeCommand": ["make"]"#, "`initializeCommand` runs on the host"),
        (r#""mounts": ["source=/a,target=/a"]"#, "`mounts` mounts from the host"),
        (r#""workspaceMount": "source=/a""#, "`workspaceMount` mounts"),
        (r#""runArgs": ["--network=host"]"#, "`runArgs` passes options"),
        (r#""build": {"options": ["-v"]}"#, "`build.options` passes options"),
        (r#""privileged": true"#, "`privileged` weakens"),
        (r#""capAdd": ["SYS_PTRACE"]"#, "`capAdd` weakens"),
        (r#""securityOpt": ["seccomp=unconfined"]"#, "`securityOpt` weakens"),
        (r#""appPort": 80"#, "`appPort` opens a port"),
        (r#""dockerComposeFile": "compose.yml""#, "`dockerComposeFile` needs Compose"),
        (r#""novelty": false"#, "`novelty` is not a key"),
        (r#""build": {"secrets": 1}"#, "`build.secrets` is not a key"),
        (r#""remoteEnv": {"A": "${localEnv:KEY}"}"#, "`remoteEnv` takes ${localEnv:KEY} from"),
        (r#""build": {"args": {"A": "${env:KEY}"}}"#, "`build.args` takes ${env:KEY} from"),
        (r#""onCreateCommand": "ls ${localWorkspaceFolder}""#, "takes ${localWorkspaceFolder}"),
        (r#""features": {"a/b": {"c": "${d}"}}"#, "`features` cannot hold a variable"),
        (r#""features": {"file:///a": {}}"#, "in no registry or local folder"),
        (r#""containerEnv": {"A*": ""}"#, "no name for a variable"),
        (r#""image": "oci-archive:a.tar""#, "no image in a registry"),
        (r#""image": "--privileged""#, "no image in a registry"),
    ] {
        Project::with(format!(r#"{{"image": "base", {keys}}}"#)).is_refused(why);
    }
}

#[test]
fn every_objection_is_named_at_once() {
    Project::with(r#"{"privileged": true, "dockerFile": "absent", "remoteUser": 1}"#).is_refused(
        "is refused: `privileged` weakens the isolation; `dockerFile` names absent, which is not \
         in the project; `remoteUser` has an invalid type",
    );
}

#[test]
fn no_path_leads_outside_the_project() {
    let from = |key, path| format!(r#""build": {{"dockerfile": "Dockerfile", "{key}": "{path}"}}"#);
    let feature = |path| format!(r#""image": "base", "features": {{"{path}": {{}}}}"#);
    for keys in [
        from("context", "../.."),
        from("context", "/"),
        from("context", "away"),
        from("context", "ignoring"),
        from("dockerfile", "../../outside/Dockerfile"),
        from("dockerfile", "away/Dockerfile"),
        feature("../../outside"),
        feature("./away"),
        feature("./tool"),
    ] {
        let project = Project::with(format!("{{{keys}}}"));
        project.write(".devcontainer/ignoring/file", "");
        project.link(".devcontainer/ignoring/.dockerignore", "../outside/Dockerfile");
        project.link(".devcontainer/away", "../outside");
        project.link(".devcontainer/tool/key", "../outside/Dockerfile");
        project.is_refused("leads outside the project");
    }
    let project = Project::with("");
    fs::remove_file(project.path(LOCATIONS[0])).unwrap();
    project.is_refused("the base branch has no .devcontainer/devcontainer.json or");
    project.link(LOCATIONS[1], "../outside/Dockerfile");
    project.is_refused(".devcontainer.json leads outside the project");
}

#[test]
fn the_file_is_read_however_it_was_saved_and_editors_keys_are_passed_over() {
    let text = "// Ours\r\n{\r\n\"name\": \"${localEnv:USER}\", /* shown */ \"mounts\": [],\r\n\
                \"privileged\": false, \"customizations\": {\"a\": \"${env:B}\"},\r\n\
                \"build\": {\"dockerfile\": \"Dockerfile\", \"context\": \"..\",},\r\n}\r\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16] {
        let project = Project::with(bytes);
        let Source::Dockerfile(recipe) = project.read().unwrap().source else { panic!() };
        assert_eq!(recipe.context, project.path("").canonicalize().unwrap());
    }
    Project::with("{\n\"image\": }").is_refused("line 2");
    Project::with("[]").is_refused("does not hold a JSON object");
    Project::with("{}").is_refused("names neither");
}

#[test]
fn variables_and_commands_are_filled_in_from_the_container_alone() {
    let project = Project::with(
        r#"{
            "image": "base",
            "postStartCommand": {"b": ["ls", "${containerWorkspaceFolder}"], "a": ""},
            "onCreateCommand": "echo ${HOME} ${containerEnv:MODE}",
            "containerEnv": {"MODE": "fast", "PORT": 80},
            "remoteEnv": {"PATH": "${containerEnv:PATH}:/${containerEnv:NONE:x}", "GONE": null}
        }"#,
    );
    let image_env = [("PATH".to_owned(), "/bin".to_owned())].into();
    let (variables, steps) = project.read().unwrap().settle_in(&image_env);
    let variables: Vec<_> = variables.iter().map(|(name, it)| format!("{name}={it}")).collect();
    assert_eq!(variables, ["MODE=fast", "PATH=/bin:/x", "PORT=80"]);
    let steps: Vec<_> = steps.iter().map(|it| format!("{}: {:?}", it.name, it.command)).collect();
    assert_eq!(
        steps,
        [
            r#"onCreateCommand: ["/bin/sh", "-c", "echo ${HOME} fast"]"#,
            r#"postStartCommand.b: ["ls", "/holdbay/project"]"#
        ]
    );
}

#[test]
fn a_digest_covers_names_and_contents_and_nothing_behind_a_link() {
    let project = Project::with("{}");
    project.link("away", "../outside");
    let digest = || files::digest(&project.path("")).unwrap();
    let first = digest();
    project.write("../outside/Dockerfile", "changed");
    project.write(".git/index", "changed");
    assert_eq!(digest(), first);
    project.write(".devcontainer/Dockerfile", "FROM vase");
    let second = digest();
    fs::rename(project.path("away"), project.path("aside")).unwrap();
    assert!(first != second && second != digest());
}

#[test]
fn a_short_name_means_what_it_does_to_docker() {
    for (name, full) in [
        ("node:20.1", "docker.io/node:20.1"),
        ("team/tools", "docker.io/team/tools"),
        ("example.org/tools", "example.org/tools"),
        ("localhost/tools", "localhost/tools"),
    ] {
        assert_eq!(build::with_registry(name), full);
    }
}
