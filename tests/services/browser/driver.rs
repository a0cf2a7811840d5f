//! A headless Chromium, with the few gestures that the stories need.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};

use fantoccini::wd::WebDriverCompatibleCommand;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;
use url::Url;

use crate::support::{World, wait_until};

const FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1280,1000",
];

pub(super) struct Browser {
    client: Client,
    runtime: Runtime,
    origin: String,
    _driver: Driver,
    _profile: TempDir,
}

impl Browser {
    /// Follows the link that the server printed, and arrives at the inbox.
    pub(super) fn signed_in(world: &World) -> Self {
        let browser = Self::signed_out(world);
        browser.go_to(&world.server.sign_in_link);
        browser.sees("h1", "Inbox");
        browser
    }

    pub(super) fn signed_out(world: &World) -> Self {
        let (driver, address) = Driver::start();
        let profile = TempDir::new().unwrap();
        let mut flags = FLAGS.map(str::to_owned).to_vec();
        flags.push(format!("--user-data-dir={}", profile.path().display()));
        // Chromium does not start as root with its sandbox on.
        flags.extend(rustix::process::geteuid().is_root().then(|| "--no-sandbox".to_owned()));

        let runtime = Runtime::new().unwrap();
        let options = ("goog:chromeOptions".to_owned(), json!({ "args": flags }));
        let mut builder = ClientBuilder::new(HttpConnector::new());
        // The tests' Gitea has its certificate from a private authority.
        let trust = ("acceptInsecureCerts".to_owned(), json!(true));
        builder.capabilities([options, trust].into_iter().collect());
        let client = runtime.block_on(builder.connect(&address)).expect("chromium should start");
        let origin = world.server.url.clone();
        Self { client, runtime, origin, _driver: driver, _profile: profile }
    }

    pub(super) fn go_to(&self, url: &str) {
        self.runtime.block_on(self.client.goto(url)).unwrap();
    }

    pub(super) fn open(&self, route: &str) {
        self.go_to(&format!("{}{route}", self.origin));
    }

    /// Clicks the first button or link that reads exactly so.
    #[track_caller]
    pub(super) fn press(&self, words: &str) {
        let path = format!("(//button | //a)[normalize-space() = '{words}']");
        self.click_on(Locator::XPath(&path));
    }

    #[track_caller]
    pub(super) fn click(&self, selector: &str) {
        self.click_on(Locator::Css(selector));
    }

    /// Types into whatever has the focus.
    pub(super) fn type_text(&self, text: &str) {
        let typing = async { self.client.active_element().await?.send_keys(text).await };
        self.runtime.block_on(typing).unwrap();
    }

    /// Waits until a loaded page has a matching element that shows the text.
    #[track_caller]
    pub(super) fn sees(&self, selector: &str, text: &str) {
        let script = "const [selector, text] = arguments;
            return document.readyState === 'complete' && [...document.querySelectorAll(selector)]
                .some((it) => it.checkVisibility() && (it.value || it.innerText).includes(text));";
        wait_until(&format!("{selector} shows {text:?}"), || {
            let answer = self.client.execute(script, vec![json!(selector), json!(text)]);
            // It fails while one page gives way to the next.
            self.runtime.block_on(answer).is_ok_and(|answer| answer == true)
        });
    }

    pub(super) fn count(&self, selector: &str) -> usize {
        self.runtime.block_on(self.client.find_all(Locator::Css(selector))).unwrap().len()
    }

    pub(super) fn evaluate(&self, expression: &str) -> Value {
        let script = format!("return {expression};");
        self.runtime.block_on(self.client.execute(&script, Vec::new())).unwrap()
    }

    /// Calls a method of Chromium's own protocol.
    pub(super) fn devtools(&self, method: &str, parameters: &Value) {
        let command = Devtools(json!({ "cmd": method, "params": parameters }));
        self.runtime.block_on(self.client.issue_cmd(command)).unwrap();
    }

    pub(super) fn source(&self) -> String {
        self.runtime.block_on(self.client.source()).unwrap()
    }

    #[track_caller]
    fn click_on(&self, locator: Locator<'_>) {
        self.runtime.block_on(async { self.client.find(locator).await?.click().await }).unwrap();
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Ending the driver alone would leave Chromium running.
        self.runtime.block_on(self.client.clone().close()).ok();
    }
}

#[derive(Debug)]
struct Devtools(Value);

impl WebDriverCompatibleCommand for Devtools {
    fn endpoint(&self, base: &Url, session: Option<&str>) -> Result<Url, url::ParseError> {
        base.join(&format!("session/{}/goog/cdp/execute", session.unwrap_or_default()))
    }

    fn method_and_body(&self, _: &Url) -> (Method, Option<String>) {
        (Method::POST, Some(self.0.to_string()))
    }
}

struct Driver(Child);

impl Driver {
    /// Returns the driver with the address that it chose.
    fn start() -> (Self, String) {
        let process = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = Self(process.expect("chromedriver should be installed"));
        let mut output = BufReader::new(driver.0.stdout.take().unwrap());
        let port = output.by_ref().lines().map_while(Result::ok).find_map(|line| {
            Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
        });
        std::thread::spawn(move || io::copy(&mut output, &mut io::sink()));
        (driver, format!("http://127.0.0.1:{}", port.expect("chromedriver should name its port")))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}
