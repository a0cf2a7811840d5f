//! A gateway with many tasks, and agents that wait on it.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::TcpStream;
use std::path::Path;
use std::sync::Mutex;
use std::thread;

use git2::{Oid, Repository};
use reqwest::Method;
use serde_json::{Value, json};

use crate::common::add_project;
use crate::support::{Clone, World};

/// Each push then waits for its verdict, which is printed only once it is stored.
const SETTINGS: &str = "[server]\nreview_wait = \"10m\"\n";
const TASKS_MADE_AT_ONCE: usize = 16;

pub(crate) struct Fleet {
    pub(crate) world: World,
    pub(crate) forge: Clone,
    pub(crate) tasks: Vec<Task>,
}

pub(crate) struct Task {
    id: i64,
    token: String,
    pub(crate) url: String,
    /// In the order of their acknowledgement.
    pushed: Mutex<Vec<Oid>>,
}

/// A request to `wait` that has been sent.
pub(crate) struct Waiter(TcpStream);

impl Fleet {
    pub(crate) fn of(size: usize, project: &Path) -> Self {
        let mut world = World::without_repo(SETTINGS);
        world.restart_with_variables(&[("HOLDBAY_LOG", "info")]);
        let forge = add_project(&world, project);
        let request = world.request(Method::POST, "/api/v1/tasks").bearer_auth(world.owner_token());
        let request = Mutex::new(request);
        let numbers: Vec<usize> = (0..size).collect();
        let tasks = at_once(TASKS_MADE_AT_ONCE, &numbers, |number| {
            let request = request.lock().unwrap().try_clone().unwrap();
            let request = request.json(&json!({"repo": "project", "name": format!("t{number}")}));
            Task::from(&request.send().unwrap().error_for_status().unwrap().json().unwrap())
        });
        Self { world, forge, tasks }
    }

    pub(crate) fn live_tasks(&self) -> usize {
        let tasks = &self.world.json("task list")["tasks"];
        tasks.as_array().unwrap().iter().filter(|task| task["status"] == "active").count()
    }

    pub(crate) fn pushes_taken(&self) -> usize {
        self.tasks.iter().map(|task| task.pushed.lock().unwrap().len()).sum()
    }

    /// How many acknowledged pushes lack their revision or their pin.
    pub(crate) fn lost_pushes(&self) -> usize {
        let changes = &self.world.json("list")["changes"];
        let lost = |task: &Task| {
            let pushed = task.pushed.lock().unwrap();
            let change = changes.as_array().unwrap().iter().find(|it| it["task_id"] == task.id);
            let Some(change) = change else { return pushed.len() };
            let storage = Repository::open_bare(self.world.storage_of_task(task.id).path).unwrap();
            let is_kept = |(number, commit): &(i64, &Oid)| {
                let pin = format!("refs/quarantine/{}/{number}", change["id"]);
                change["revision"].as_i64() >= Some(*number)
                    && storage.refname_to_id(&pin).is_ok_and(|pinned| pinned == **commit)
                    && storage.find_commit(**commit).is_ok()
            };
            (1..).zip(pushed.iter()).filter(|push| !is_kept(push)).count()
        };
        self.tasks.iter().filter(|task| !task.pushed.lock().unwrap().is_empty()).map(lost).sum()
    }

    pub(crate) fn start_waiting(&self, task: &Task) -> Waiter {
        let address = self.world.server.url.trim_start_matches("http://");
        let mut stream = TcpStream::connect(address).unwrap();
        let request = format!(
            "GET /api/v1/agent/wait?timeout=1h HTTP/1.1\r\n\
             Host: {address}\r\nAuthorization: Bearer {}\r\nConnection: close\r\n\r\n",
            task.token
        );
        stream.write_all(request.as_bytes()).unwrap();
        Waiter(stream)
    }

    /// Whether the agent had heard nothing so far, and hears at once that its token is revoked.
    pub(crate) fn wakes(&self, task: &Task, Waiter(stream): &Waiter) -> bool {
        stream.set_nonblocking(true).unwrap();
        let was_waiting = stream.peek(&mut [0]).is_err_and(|it| it.kind() == ErrorKind::WouldBlock);
        stream.set_nonblocking(false).unwrap();
        let revoke = self.world.request(Method::POST, &format!("/api/v1/tasks/{}/revoke", task.id));
        revoke.bearer_auth(self.world.owner_token()).send().unwrap().error_for_status().unwrap();
        let mut reply = BufReader::new(stream).lines().map_while(Result::ok);
        was_waiting && reply.any(|line| line.contains(r#""reason":"revoked""#))
    }
}

impl Task {
    /// Says whether the push came back with its verdict.
    pub(crate) fn push(&self, from: &Clone, commit: Oid) -> bool {
        let push = crate::commits::push(from, &self.url, commit);
        if push.status == Some(0) {
            self.pushed.lock().unwrap().push(commit);
        }
        let has_verdict = push.status == Some(0) && push.stderr.contains("Waiting for a person");
        if !has_verdict {
            println!("{}", push.all());
        }
        has_verdict
    }
}

impl From<&Value> for Task {
    fn from(reply: &Value) -> Self {
        let text = |field: &str| reply[field].as_str().unwrap().to_owned();
        let (id, pushed) = (reply["id"].as_i64().unwrap(), Mutex::default());
        Self { id, token: text("token"), url: text("clone_url"), pushed }
    }
}

/// Maps the items, in order, on so many threads.
pub(crate) fn at_once<T: Sync, R: Send>(
    threads: usize,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(threads));
        let running =
            shares.map(|share| scope.spawn(|| share.iter().map(&work).collect::<Vec<_>>()));
        running.collect::<Vec<_>>().into_iter().flat_map(|it| it.join().unwrap()).collect()
    })
}
