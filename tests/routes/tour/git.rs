//! Git and Git LFS, at a task's address and at a change's.

use serde_json::json;

use super::Tour;
use crate::routes::call::{Call, Caller, Open};
use crate::routes::stage::{LFS_FILE, lfs_address, lfs_oid};

const OF_TASK: &str = "/git/app.git";
const OF_CHANGE: &str = "/git/changes/1.git";

pub(super) fn visit(tour: &mut Tour<'_>) {
    for (open, at) in [(Open::ToTasksOfRepo, OF_TASK), (Open::ToTokens, OF_CHANGE)] {
        tour.get(open, at, &["/info/refs?service=git-upload-pack"]);
        let fetch = Call::new(open, &format!("POST {at}/git-upload-pack"));
        tour.make(
            &fetch
                .header("git-protocol", "version=2")
                .body("0014command=ls-refs\n0000")
                .repeatable(),
        );

        let objects = json!([{ "oid": lfs_oid(LFS_FILE), "size": LFS_FILE.len() }]);
        let batch = Call::new(open, &format!("POST {at}/info/lfs/objects/batch"));
        tour.make(
            &batch.json(&json!({ "operation": "download", "objects": objects })).repeatable(),
        );
        for locks in ["locks", "locks/verify"] {
            tour.make(&Call::new(open, &format!("POST {at}/info/lfs/{locks}")).gets(404));
        }
    }

    let download = format!("/info/lfs/objects/{}", lfs_address(LFS_FILE));
    tour.get(Open::OnlyTo(Caller::Task), OF_TASK, &[&download]);
    tour.get(Open::ToTokens, OF_CHANGE, &[&download]);

    for (open, at) in [(Open::ToTasksOfRepo, OF_TASK), (Open::ToNone, OF_CHANGE)] {
        tour.get(open, at, &["/info/refs?service=git-receive-pack"]);
        let upload = format!("PUT {at}/info/lfs/objects/{}", lfs_address("another file"));
        tour.make(&Call::new(open, &upload).body("another file"));
    }
    // As git sends before a large push, to see whether it will be let in.
    let push = Call::new(Open::ToTasksOfRepo, &format!("POST {OF_TASK}/git-receive-pack"));
    tour.make(&push.body("0000").repeatable());
}
