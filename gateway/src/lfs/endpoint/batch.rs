//! A client of the batch API with basic transfers, as in git-lfs's `docs/api`.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use holdbay_reviewer::lfs::Pointer;
use reqwest::Body;
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Chunks;
use super::connection::{Connection, Link, broken_off};
use crate::{Error, ErrorKind, Result};

/// The most that GitHub takes in one request.
const BATCH_SIZE: usize = 100;
/// An upload may take this long, and a second more for each [`SLOWEST_UPLOAD`] bytes.
const UPLOAD_TIME_LIMIT: Duration = Duration::from_mins(2);
const SLOWEST_UPLOAD: u64 = 64 << 10;

pub(in crate::lfs) struct Download(Link);

pub(in crate::lfs) struct Upload {
    upload: Link,
    verify: Option<Link>,
}

#[derive(Deserialize)]
struct Reply {
    objects: Vec<Object>,
}

#[derive(Deserialize)]
struct Object {
    oid: String,
    #[serde(default)]
    size: u64,
    actions: Option<Actions>,
    error: Option<ObjectError>,
}

#[derive(Deserialize)]
struct Actions {
    download: Option<Link>,
    upload: Option<Link>,
    verify: Option<Link>,
}

#[derive(Deserialize)]
struct ObjectError {
    code: u16,
    #[serde(default)]
    message: String,
}

impl Connection<'_> {
    pub(super) async fn downloads(&self, wanted: &[Pointer]) -> Result<Vec<(Pointer, Download)>> {
        let mut downloads = Vec::new();
        for (pointer, object) in self.batch("download", wanted).await? {
            match object {
                // Absent, removed, or of another size.
                Object { error: Some(ObjectError { code: 404 | 410 | 422, .. }), .. } => {}
                Object { error: Some(error), .. } => {
                    return Err(self.objects_error(&pointer, &error));
                }
                Object { actions, .. } => {
                    let link = actions.and_then(|actions| actions.download);
                    downloads.extend(link.map(|link| (pointer, Download(link))));
                }
            }
        }
        Ok(downloads)
    }

    pub(super) async fn uploads(&self, ours: &[Pointer]) -> Result<Vec<(Pointer, Upload)>> {
        let objects = self.batch("upload", ours).await?;
        // Silence about an object must not read as "I have it".
        if let Some(ignored) = ours.iter().find(|pointer| !objects.contains_key(pointer)) {
            let problem = format!("the forge said nothing of LFS object {}", ignored.oid());
            return Err(Error::new(ErrorKind::Forge, problem)
                .with_hint("Check that the pointer's size is right, then try again."));
        }
        let mut uploads = Vec::new();
        for (pointer, Object { actions, error, .. }) in objects {
            if let Some(error) = error {
                return Err(self.objects_error(&pointer, &error));
            }
            if let Some(Actions { upload: Some(upload), verify, .. }) = actions {
                uploads.push((pointer, Upload { upload, verify }));
            }
        }
        Ok(uploads)
    }

    pub(super) async fn download(&self, Download(link): &Download) -> Result<Chunks> {
        let reply = self.get(link).await?;
        Ok(reply.bytes_stream().map_err(broken_off).boxed())
    }

    pub(super) async fn upload(
        &self,
        to: &Upload,
        pointer: &Pointer,
        content: Chunks,
    ) -> Result<()> {
        let time_limit = UPLOAD_TIME_LIMIT + Duration::from_secs(pointer.size() / SLOWEST_UPLOAD);
        self.put(&to.upload, |request| {
            request
                .header(CONTENT_TYPE, "application/octet-stream")
                .header(CONTENT_LENGTH, pointer.size())
                .body(Body::wrap_stream(content))
                .timeout(time_limit)
        })
        .await?;
        if let Some(verify) = &to.verify {
            self.post(verify, &describe(pointer)).await?;
        }
        Ok(())
    }

    async fn batch(
        &self,
        operation: &str,
        pointers: &[Pointer],
    ) -> Result<HashMap<Pointer, Object>> {
        let mut objects = HashMap::new();
        for pointers in pointers.chunks(BATCH_SIZE) {
            let described: Vec<Value> = pointers.iter().map(describe).collect();
            let request =
                json!({ "operation": operation, "transfers": ["basic"], "objects": described });
            let reply = self.post(self.batch_link(), &request).await?;
            let Ok(reply) = serde_json::from_slice::<Reply>(&reply) else {
                return Err(Error::new(
                    ErrorKind::Forge,
                    "the forge's reply is not that of Git LFS",
                )
                .with_hint("Check that LFS is switched on for the repository."));
            };
            objects.extend(reply.objects.into_iter().filter_map(|object| {
                let is_meant = |it: &&Pointer| {
                    it.oid() == object.oid && (it.size() == object.size || object.error.is_some())
                };
                Some((pointers.iter().find(is_meant)?.clone(), object))
            }));
        }
        Ok(objects)
    }

    fn objects_error(&self, pointer: &Pointer, error: &ObjectError) -> Error {
        self.failure(&format!("LFS object {}", pointer.oid()), error.code, &error.message)
    }
}

fn describe(pointer: &Pointer) -> Value {
    json!({ "oid": pointer.oid(), "size": pointer.size() })
}
