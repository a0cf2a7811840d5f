//! Puts a fleet of agents on one server, and measures it beside plain `git http-backend`.
//!
//! `cargo bench --bench load -- PATH-TO-A-CLONE`. `docs/benchmarks.md` has the method.

#![expect(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark prints, or fails")]

mod commits;
#[path = "../common.rs"]
mod common;
mod fleet;
#[expect(dead_code, unused_imports, reason = "the stories use the rest")]
#[path = "../../tests/support/mod.rs"]
mod support;
mod usage;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use git2::Oid;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use commits::Commits;
use common::{named_project, race, receive_durably};
use fleet::{Fleet, Task, at_once};
use support::{Clone, HttpForge, Run};
use usage::Usage;

const TASKS: usize = 10_000;
const FEW_TASKS: usize = 10;
const WAITING: usize = 1000;
const PUSHING: usize = 200;
/// Each side has this many bursts, in each of which every agent pushes so many times in a row.
const BURSTS: usize = 2;
const PUSHES_PER_BURST: usize = 3;
const LONE_PUSHES: usize = 40;
const CLONES: usize = 20;

const MOST_MEGABYTES: u64 = 300;
const MOST_MEGABYTES_WITH_GIT: u64 = 1000;
const LEAST_RATE: f64 = 0.7;
const MOST_PUSH_TIME: f64 = 1.2;
const MOST_CLONE_TIME: f64 = 1.1;

fn main() -> ExitCode {
    let Some(project) = named_project("load") else { return ExitCode::from(2) };
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).unwrap();

    let started = Instant::now();
    let fleet = Fleet::of(TASKS, &project);
    println!("{} live tasks, made in {:.0?}", fleet.live_tasks(), started.elapsed());
    let mut bench = Bench::new(&fleet);
    let (waiting, rest) = fleet.tasks.split_at(WAITING);

    let ((rate_holds, waiters), family_memory) =
        Usage::of(&fleet.world.server).watching_family(|| {
            // An agent waits only once it has pushed.
            bench.burst(waiting, 1, Task::push);
            let waiters: Vec<_> = waiting.iter().map(|task| fleet.start_waiting(task)).collect();
            (bench.compare_rates(&rest[..PUSHING]), waiters)
        });
    let mut results = vec![rate_holds];
    results.push(bench.compare_lone_pushes(&rest[PUSHING], &Fleet::of(FEW_TASKS, &project)));
    results.push(bench.compare_clones(&rest[PUSHING + 1]));

    let (failed, lost) = (bench.failed, fleet.lost_pushes());
    let woken = waiting.iter().zip(&waiters).filter(|(task, it)| fleet.wakes(task, it)).count();
    let [alone, with_git] = [bench.usage.peak_memory(), family_memory].map(|it| it / 1_000_000);
    println!("{} pushes were taken, {failed} failed, and {lost} were lost", fleet.pushes_taken());
    println!("{woken} of {WAITING} agents waited throughout, and were then woken");
    println!("Peak memory");
    println!("  the server        {alone} MB (under {MOST_MEGABYTES})");
    println!("  with its children {with_git} MB (under {MOST_MEGABYTES_WITH_GIT})");
    results.push(failed + lost == 0 && woken == WAITING);
    results.push(alone < MOST_MEGABYTES && with_git < MOST_MEGABYTES_WITH_GIT);
    if results.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// Each comparison prints its figures, and says whether it met its target.
struct Bench<'a> {
    fleet: &'a Fleet,
    usage: Usage,
    plain: HttpForge,
    /// Where the agents' commits are.
    work: Clone,
    commits: Commits,
    failed: usize,
}

impl<'a> Bench<'a> {
    fn new(fleet: &'a Fleet) -> Self {
        let work = copy_of_project(fleet, "work.git");
        Self {
            fleet,
            usage: Usage::of(&fleet.world.server),
            plain: HttpForge::start(&fleet.world.path(""), None),
            commits: Commits::on(&work),
            work,
            failed: 0,
        }
    }

    fn compare_rates(&mut self, tasks: &[Task]) -> bool {
        // One each, since git is slower with everyone's branches in one repository.
        let remotes = (0..tasks.len()).map(|number| {
            receive_durably(&copy_of_project(self.fleet, &format!("plain-{number}.git")));
            format!("{}/plain-{number}.git", self.plain.url)
        });
        let remotes: Vec<String> = remotes.collect();
        let [mut ours, mut theirs, mut afterwards] = [Duration::ZERO; 3];
        for is_ours in [true, false, false, true].into_iter().cycle().take(BURSTS * 2) {
            if is_ours {
                ours += self.burst(tasks, PUSHES_PER_BURST, Task::push);
                afterwards = afterwards.max(self.usage.wait_until_quiet());
            } else {
                theirs += self.burst(&remotes, PUSHES_PER_BURST, |url, from, commit| {
                    commits::push(from, url, commit).ok().status == Some(0)
                });
            }
        }
        let count = BURSTS * PUSHES_PER_BURST * tasks.len();
        let rate = |time: Duration| f64::from(u32::try_from(count).unwrap()) / time.as_secs_f64();
        let ratio = theirs.div_duration_f64(ours);
        println!("{count} pushes to each side, by {} agents at once", tasks.len());
        println!("  git http-backend  {:.1} a second", rate(theirs));
        println!(
            "  Holdbay           {:.1} a second, {ratio:.2} times that (at least {LEAST_RATE})",
            rate(ours)
        );
        println!("  after a burst, its work on conflicts went on for up to {afterwards:.0?}");
        ratio >= LEAST_RATE
    }

    /// How long it takes until each agent has pushed so many new commits, one after the other.
    fn burst<Agent: Sync>(
        &mut self,
        agents: &[Agent],
        each: usize,
        push: impl Fn(&Agent, &Clone, Oid) -> bool + Sync,
    ) -> Duration {
        let with_commits = |agent| (agent, (0..each).map(|_| self.commits.make()).collect());
        let agents: Vec<(&Agent, Vec<Oid>)> = agents.iter().map(with_commits).collect();
        self.usage.wait_until_quiet();
        let (work, started) = (&self.work, Instant::now());
        let failures = at_once(PUSHING, &agents, |(agent, commits)| {
            commits.iter().filter(|commit| !push(agent, work, **commit)).count()
        });
        self.failed += failures.iter().sum::<usize>();
        started.elapsed()
    }

    fn compare_lone_pushes(&mut self, among_many: &Task, small: &Fleet) -> bool {
        let Self { work, commits, .. } = self;
        let (tasks, work) = ([among_many, &small.tasks[0]], &*work);
        let mut commit = Oid::ZERO_SHA1;
        let [many, few] = race(LONE_PUSHES, |round, side| {
            if side == round % 2 {
                commit = commits.make();
            }
            move || assert!(tasks[side].push(work, commit))
        });
        let ratio = many.div_duration_f64(few);
        println!("{LONE_PUSHES} pushes, one at a time");
        println!("  with {FEW_TASKS} tasks     {few:.1?}");
        println!(
            "  with {TASKS} tasks  {many:.1?}, {ratio:.2} times that (at most {MOST_PUSH_TIME})"
        );
        ratio <= MOST_PUSH_TIME
    }

    fn compare_clones(&self, task: &Task) -> bool {
        self.usage.wait_until_quiet();
        let urls = [&task.url, &format!("{}/project.git", self.plain.url)];
        let [ours, theirs] = race(CLONES, |_, side| {
            let folder = tempfile::tempdir_in(self.fleet.world.path("")).unwrap();
            move || {
                Clone::at(folder.path().to_owned())
                    .git(&format!("clone --bare {} .", urls[side]))
                    .ok();
                folder
            }
        });
        let ratio = ours.div_duration_f64(theirs);
        println!("{CLONES} bare clones");
        println!("  git http-backend  {theirs:.1?}");
        println!(
            "  Holdbay           {ours:.1?}, {ratio:.2} times that (at most {MOST_CLONE_TIME})"
        );
        ratio <= MOST_CLONE_TIME
    }
}

fn copy_of_project(fleet: &Fleet, name: &str) -> Clone {
    let copy = Clone::at(fleet.world.path(name));
    Run::of(copy.command().args(["clone", "--bare"]).arg(&fleet.forge.path).arg(".")).ok();
    copy
}
