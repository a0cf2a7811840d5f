//! Markdown as HTML that can neither run, load nor disguise anything.
//!
//! It is the common syntax, with tables, task lists and strikethrough. Raw HTML shows as text and
//! an image as a link. Only `http`, `https` and `mailto` addresses become links.

use askama::filters::Safe;
use holdbay_reviewer::text::{safe_line, safe_lines};
use pulldown_cmark::{
    Alignment, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream, html,
};
use url::Url;

const EXTENSIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);
const DEEPEST_NESTING: usize = 24;
const CODE_BLOCK: Tag<'static> = Tag::CodeBlock(CodeBlockKind::Indented);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Author {
    Person,
    /// Its words never stand in for an address: each link reads as where it leads.
    Agent,
}

/// For an element of the class `markdown`.
pub(crate) fn render(text: &str, author: Author) -> Safe<String> {
    // Masked as a whole first, since markup would cut a private key into harmless pieces.
    let text = safe_lines(text);
    let events = parse(&text).unwrap_or_else(|| {
        vec![Event::Start(CODE_BLOCK), Event::Text((&*text).into()), Event::End(TagEnd::CodeBlock)]
    });
    let mut page = Tamed { author, events: Vec::new(), links: Vec::new() };
    for event in events {
        page.push(event);
    }
    let mut output = String::new();
    html::push_html(&mut output, page.events.into_iter());
    Safe(output)
}

/// `None` for a text that would swamp the page, as a table can that has its short rows filled in.
fn parse(text: &str) -> Option<Vec<Event<'_>>> {
    let (mut events, mut depth) = (Vec::new(), 0);
    for event in TextMergeStream::new(Parser::new_ext(text, EXTENSIONS)) {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        events.push(event);
        if depth > DEEPEST_NESTING || events.len() > 16 + 4 * text.len() {
            return None;
        }
    }
    Some(events)
}

struct Tamed<'a> {
    author: Author,
    events: Vec<Event<'a>>,
    /// The links and images whose labels are being read, the innermost last.
    links: Vec<Link>,
}

struct Link {
    /// Where its label starts among the events.
    start: usize,
    /// Masked and printable.
    destination: String,
    hides_destination: bool,
}

impl<'a> Tamed<'a> {
    fn push(&mut self, event: Event<'a>) {
        let tamed = match event {
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                return self
                    .open_link(&format!("{scheme}{dest_url}"), self.author == Author::Person);
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                self.events.push(Event::Text("Image: ".into()));
                return self.open_link(&dest_url, false);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => return self.close_link(),
            // An entity such as `&#x202e;` has only now become its character.
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                Event::Text(safe_lines(&text).into())
            }
            Event::Start(Tag::HtmlBlock | Tag::CodeBlock(_)) => Event::Start(CODE_BLOCK),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
            // A heading must not pass for one of the page's own.
            Event::Start(Tag::Heading { .. }) => Event::Html(r#"<p class="heading">"#.into()),
            Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Paragraph),
            // Alignment would be an inline style, which the page's policy forbids.
            Event::Start(Tag::Table(columns)) => {
                Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))
            }
            Event::TaskListMarker(is_done) => Event::Text(if is_done { "☑ " } else { "☐ " }.into()),
            Event::SoftBreak => Event::HardBreak,
            other => other,
        };
        self.events.push(tamed);
    }

    fn open_link(&mut self, destination: &str, hides_destination: bool) {
        let (start, destination) = (self.events.len(), safe_line(destination));
        self.links.push(Link { start, destination, hides_destination });
    }

    fn close_link(&mut self) {
        let Some(Link { start, destination, hides_destination }) = self.links.pop() else { return };
        // HTML has no links within links.
        let url = followable(&destination).filter(|_| self.links.is_empty());
        let label = self.events.split_off(start);
        let is_address =
            |text: &str| destination.strip_prefix("mailto:").unwrap_or(&destination) == text;
        let says_more = match label.as_slice() {
            [] => false,
            [Event::Text(text)] => !is_address(text),
            _ => true,
        };
        if let Some(url) = url.as_ref().filter(|_| hides_destination && says_more) {
            return self.push_link(url, label);
        }
        if says_more {
            self.events.extend(label);
            self.events.push(Event::Text(" (".into()));
        }
        match url {
            // The parsed form spells a look-alike host in Punycode.
            Some(url) => self.push_link(&url, vec![Event::Text(url.to_string().into())]),
            None => self.events.push(Event::Text(destination.into())),
        }
        self.events.extend(says_more.then(|| Event::Text(")".into())));
    }

    fn push_link(&mut self, url: &Url, label: Vec<Event<'a>>) {
        self.events.push(Event::Start(Tag::Link {
            link_type: LinkType::Inline,
            dest_url: url.to_string().into(),
            title: "".into(),
            id: "".into(),
        }));
        self.events.extend(label);
        self.events.push(Event::End(TagEnd::Link));
    }
}

/// A name before the host, as in `https://github.com@example.com`, serves only to mislead.
fn followable(destination: &str) -> Option<Url> {
    let url = Url::parse(destination).ok()?;
    let has_login = !url.username().is_empty() || url.password().is_some();
    (matches!(url.scheme(), "http" | "https" | "mailto") && !has_login).then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by(author: Author, text: &str) -> String {
        let html = render(text, author).0.replace('\n', "");
        html.trim_start_matches("<p>").trim_end_matches("</p>").to_owned()
    }

    #[test]
    fn ordinary_markup_is_rendered() {
        assert_eq!(
            by(Author::Agent, "*a* `<b>`\n~~c~~"),
            "<em>a</em> <code>&lt;b&gt;</code><br /><del>c</del>"
        );
        assert_eq!(by(Author::Agent, "- [x] done"), "<ul><li>☑ done</li></ul>");
    }

    #[test]
    fn raw_html_is_text() {
        assert_eq!(by(Author::Person, "a <img src=x>"), "a &lt;img src=x&gt;");
        assert_eq!(
            by(Author::Person, "<script>1</script>"),
            "<pre><code>&lt;script&gt;1&lt;/script&gt;</code></pre>"
        );
    }

    #[test]
    fn the_text_chooses_no_heading_class_or_style() {
        assert_eq!(by(Author::Agent, "# Approved"), r#"<p class="heading">Approved"#);
        assert_eq!(by(Author::Agent, "```badge\na\n```"), "<pre><code>a</code></pre>");
        assert!(by(Author::Agent, "|a|\n|-:|\n|b|").contains("<td>b</td>"));
    }

    #[test]
    fn only_a_persons_link_may_hide_its_destination() {
        let text = r#"[docs](https://ехample.test/a "title")"#;
        let url = Url::parse("https://ехample.test/a").unwrap();
        assert!(url.as_str().contains("xn--"));
        assert_eq!(by(Author::Person, text), format!(r#"<a href="{url}">docs</a>"#));
        assert_eq!(by(Author::Agent, text), format!(r#"docs (<a href="{url}">{url}</a>)"#));
        assert_eq!(
            by(Author::Agent, "<a@b.test>"),
            r#"<a href="mailto:a@b.test">mailto:a@b.test</a>"#
        );
    }

    #[test]
    fn other_destinations_are_text() {
        for to in
            ["javascript:x", "JaVaScRiPt:x", "data:text/html,x", "/logout", "https://a@b.test"]
        {
            assert_eq!(by(Author::Person, &format!("[a]({to})")), format!("a ({to})"));
        }
    }

    #[test]
    fn an_image_is_a_link_to_it() {
        assert_eq!(
            by(Author::Person, "![cat](http://a.test/c)"),
            r#"Image: cat (<a href="http://a.test/c">http://a.test/c</a>)"#
        );
        assert_eq!(
            by(Author::Person, "[![](http://a.test/c)](http://b.test/)"),
            r#"<a href="http://b.test/">Image: http://a.test/c</a>"#
        );
    }

    #[test]
    fn an_entity_hides_neither_a_character_nor_a_secret() {
        assert_eq!(by(Author::Agent, "a\u{202e}b&#x200b;"), r"a\u{202e}b\u{200b}");
        let tail = ["q7Xk2LmP9", "vT4bNw8Rc", "Z1hJ6sYd3", "Gf5uKa0eW"].concat();
        for text in [format!("`ghp_{tail}`"), format!("ghp&lowbar;{tail}")] {
            assert!(by(Author::Agent, &text).contains("ghp_…"), "{text}");
        }
    }

    #[test]
    fn what_would_swamp_the_page_is_shown_as_it_was_written() {
        let table = format!("{}\n{}\n{}", "|a".repeat(200), "|-".repeat(200), "b\n".repeat(200));
        for text in [">".repeat(100), table] {
            assert!(by(Author::Agent, &text).starts_with("<pre><code>"));
        }
    }
}
