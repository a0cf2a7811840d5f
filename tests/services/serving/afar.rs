//! A day's work from another machine, which knows only the public address and its authority.

use std::fs::{self, File};

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::json;

use super::authority::Authority;
use crate::support::{Clone, Machine, Run, Session, World};

/// Git sends a push of over 1 MiB in chunks, and nginx by itself takes no more than that.
const LARGE_FILES: u64 = 10;
const LARGE_FILE: usize = 3 << 20;

pub(super) struct Afar<'a> {
    world: &'a World,
    authority: &'a Authority,
    url: &'a str,
    machine: Machine,
}

impl<'a> Afar<'a> {
    pub(super) fn works(world: &'a World, authority: &'a Authority, url: &'a str) {
        let afar = Self { world, authority, url, machine: world.machine("ada") };
        afar.signs_in();
        let agent = afar.pushes_much();
        afar.waits(&agent);
        afar.checks_out(&agent);
        afar.runs_an_agent();
    }

    fn signs_in(&self) {
        let link = self.world.holdbay("people invite ada --role reviewer").ok().line();
        let token = link.strip_prefix(&format!("{}/join#", self.url)).unwrap();
        let post = |route: &str| self.authority.client().post(format!("{}{route}", self.url));
        let reply = post("/login").json(&json!({ "token": token })).send().unwrap();
        assert!(reply.headers()["set-cookie"].to_str().unwrap().contains("; Secure"));
        let Session { cookie, key } = Session::from_reply(reply).unwrap();
        let request = post("/api/v1/tokens").header("cookie", cookie).header("x-holdbay-key", key);
        let made: serde_json::Value =
            request.json(&json!({ "name": "laptop" })).send().unwrap().json().unwrap();

        let untrusting = self.machine.login(self.url, made["token"].as_str().unwrap());
        untrusting.exits(2).says("cannot trust").says("SSL_CERT_FILE");
        let typed = File::open(self.machine.0.join("typed")).unwrap();
        Run::of(self.holdbay(&format!("login {}", self.url)).stdin(typed)).ok();
    }

    fn pushes_much(&self) -> Clone {
        let task = Run::of(&mut self.holdbay("task new app large --json")).ok().json();
        let clone_url = task["clone_url"].as_str().unwrap();
        let token = task["token"].as_str().unwrap();
        let public = self.url.replace("://", &format!("://agent:{token}@"));
        assert_eq!(clone_url, format!("{public}/git/app.git"));

        let agent = self.clone_to("far-agent", clone_url);
        agent.git("switch --create large").ok();
        agent.git("lfs track *.psd").ok();
        for number in 0..LARGE_FILES {
            agent.write(format!("{number}.bin"), noise(number));
        }
        agent.write("art.psd", noise(LARGE_FILES)).commit("Add much");
        agent.git("push --verbose origin HEAD").ok().says("chunked").says("Waiting for a person");

        let again = self.clone_to("far-again", clone_url);
        again.git("switch large").ok();
        assert!(has_all_files(&again));
        agent
    }

    fn waits(&self, agent: &Clone) {
        let mut wait = self.holdbay("agent wait --timeout 3s --json");
        let wake = Run::of(wait.current_dir(&agent.path)).ok().omits("still trying").json();
        assert_eq!(wake["reason"], "timeout");
    }

    fn checks_out(&self, agent: &Clone) {
        let own = &self.world.maintainer;
        own.git("lfs install --local").ok();
        Run::of(self.holdbay("checkout 1").current_dir(&own.path)).ok();
        assert!(own.id("HEAD") == agent.id("HEAD") && has_all_files(own));
    }

    fn runs_an_agent(&self) {
        let script = "echo a >a; git add a; git commit -qm A; git push origin HEAD";
        let mut run = self.holdbay("run app boxed -- sh -ec");
        Run::of(run.arg(script)).ok().says("is held for review");
    }

    fn holdbay(&self, line: &str) -> std::process::Command {
        let mut command = self.machine.command();
        command.args(line.split(' ')).env("SSL_CERT_FILE", self.authority.root());
        command
    }

    fn clone_to(&self, folder: &str, url: &str) -> Clone {
        let (clone, root) = (Clone::at(self.world.path(folder)), self.authority.root());
        clone.git(&format!("clone --config http.sslCAInfo={} {url} .", root.display())).ok();
        clone.git("lfs install --local").ok();
        clone
    }
}

/// It cannot be compressed, and no rule takes it for text.
fn noise(seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; LARGE_FILE];
    StdRng::seed_from_u64(seed).fill_bytes(&mut bytes[1..]);
    bytes
}

fn has_all_files(clone: &Clone) -> bool {
    let has = |file: &str, seed| fs::read(clone.path.join(file)).unwrap() == noise(seed);
    has("0.bin", 0) && has("art.psd", LARGE_FILES)
}
