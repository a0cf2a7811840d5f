//! The formats of providers' tokens, as data.

use super::Certainty;

/// One kind of token.
pub(super) struct Format {
    pub(super) name: &'static str,
    /// Every match holds one of these, in this case. The pattern is compiled only once one is
    /// seen. A keyword that begins the token is its public prefix, and shows in a mask.
    pub(super) keywords: &'static [&'static str],
    /// Matches the token, or has one group that does. Word boundaries are checked apart from it.
    pub(super) pattern: &'static str,
    pub(super) certainty: Certainty,
}

const fn known(
    name: &'static str,
    keywords: &'static [&'static str],
    pattern: &'static str,
) -> Format {
    Format { name, keywords, pattern, certainty: Certainty::Known }
}

const fn guess(
    name: &'static str,
    keywords: &'static [&'static str],
    pattern: &'static str,
) -> Format {
    Format { name, keywords, pattern, certainty: Certainty::Guess }
}

/// Where two formats match the same text, the earlier one names it.
#[rustfmt::skip]
pub(super) static FORMATS: &[Format] = &[
    known("Holdbay token", &["hbt_", "hbp_", "hbl_", "hbs_", "hbk_"], r"hb[tplsk]_[[:alnum:]]{40}"),

    // Forges and package registries
    known("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], r"gh[pousr]_[[:alnum:]]{36,}"),
    known("GitHub token", &["github_pat_"], r"github_pat_\w{82}"),
    known("GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-"], r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}(?:\.\w{2}\.\w{9}|\.\w{9})?"),
    known("npm token", &["npm_"], r"npm_[[:alnum:]]{36}"),
    known("PyPI token", &["pypi-"], r"pypi-AgE[\w-]{60,}"),
    known("RubyGems key", &["rubygems_"], r"rubygems_[0-9a-f]{48}"),
    known("Docker Hub token", &["dckr_pat_", "dckr_oat_"], r"dckr_[po]at_[\w-]{27,}"),

    // Clouds
    known("AWS access key", &["AKIA", "ASIA"], r"A[KS]IA[A-Z0-9]{16}"),
    known(
        "AWS secret key",
        &["secret_access_key", "SECRET_ACCESS_KEY", "ecretAccessKey", "aws_secret", "AWS_SECRET"],
        r#"(?i:secret_?access_?key|aws_secret(?:_key)?)["'\s:=>]{1,12}([[:alnum:]/+]{40})"#,
    ),
    known("Azure storage key", &["AccountKey="], r"AccountKey=([[:alnum:]/+]{86}==)"),
    known("Google API key", &["AIza"], r"AIza[\w-]{35}"),
    known("Google OAuth secret", &["GOCSPX-"], r"GOCSPX-[\w-]{28}"),
    known("DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], r"do[por]_v1_[0-9a-f]{64}"),
    known("Databricks token", &["dapi"], r"dapi[0-9a-f]{32}"),
    known("Vault token", &["hvs.", "hvb."], r"hv[sb]\.[\w-]{90,}"),
    known("Terraform token", &[".atlasv1."], r"[[:alnum:]]{14}\.atlasv1\.[\w-]{60,}"),
    known("Doppler token", &["dp.pt.", "dp.st."], r"dp\.[ps]t\.(?:[\w-]{2,35}\.)?[[:alnum:]]{40,44}"),

    // Models
    known("Anthropic key", &["sk-ant-"], r"sk-ant-[a-z]{3,5}\d\d-[\w-]{80,}"),
    known("OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], r"sk-(?:proj|svcacct|admin)-[\w-]{40,}"),
    known("OpenAI key", &["T3BlbkFJ"], r"sk-[[:alnum:]]{20}T3BlbkFJ[[:alnum:]]{20}"),
    known("OpenRouter key", &["sk-or-v1-"], r"sk-or-v1-[0-9a-f]{64}"),
    known("Hugging Face token", &["hf_"], r"hf_[[:alnum:]]{34}"),
    known("Groq key", &["gsk_"], r"gsk_[[:alnum:]]{52}"),

    // Payments, messages and other services
    known("Stripe key", &["sk_live_", "rk_live_"], r"[sr]k_live_[[:alnum:]]{24,}"),
    guess("Stripe test key", &["sk_test_", "rk_test_"], r"[sr]k_test_[[:alnum:]]{24,}"),
    known("Stripe webhook secret", &["whsec_"], r"whsec_[[:alnum:]]{32,}"),
    known("Shopify token", &["shpat_", "shpca_", "shppa_", "shpss_"], r"shp(?:at|ca|pa|ss)_[[:xdigit:]]{32}"),
    known("Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-"], r"xox[bpars]-(?:\d{1,14}-){1,4}[[:alnum:]]{20,}"),
    known("Slack token", &["xapp-"], r"xapp-\d-[A-Z0-9]{9,}-\d{10,}-[[:alnum:]]{32,}"),
    known("Slack webhook", &["hooks.slack.com/"], r"hooks\.slack\.com/services/T\w{8,}/B\w{8,}/([[:alnum:]]{24})"),
    known("Discord webhook", &["/api/webhooks/"], r"discord(?:app)?\.com/api/webhooks/\d{17,20}/([\w-]{60,})"),
    known("Telegram bot token", &[":AA"], r"(?:bot)?(\d{8,10}:AA[\w-]{33})"),
    known("SendGrid key", &["SG."], r"SG\.[\w-]{22}\.[\w-]{43}"),
    known("Linear key", &["lin_api_"], r"lin_api_[[:alnum:]]{40}"),
    known("Grafana token", &["glsa_"], r"glsa_[[:alnum:]]{32}_[[:xdigit:]]{8}"),
    known("age secret key", &["AGE-SECRET-KEY-1"], r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
];
