//! `WebFetch`: domain rules, and the documentation sites that need none.

use sayso_policy::{Verdict, host_of};

use super::Judge;
use crate::{Reason, Step};

/// Found by asking about well-known sites, so the host's own list may be longer.
#[rustfmt::skip]
const APPROVED: &[&str] = &[
    "agentskills.io", "angular.io", "asp.net", "blazor.net", "bun.sh", "cloud.google.com", "code.claude.com",
    "cypress.io", "d3js.org", "dev.mysql.com", "devcenter.heroku.com", "developer.android.com",
    "developer.apple.com", "developer.mozilla.org", "doc.rust-lang.org", "docs.aws.amazon.com",
    "docs.djangoproject.com", "docs.flutter.dev", "docs.netlify.com", "docs.oracle.com", "docs.python.org",
    "docs.spring.io", "docs.stripe.com", "docs.swift.org", "docs.unity.com", "docs.unrealengine.com",
    "dotnet.microsoft.com", "en.cppreference.com", "expressjs.com", "fastapi.tiangolo.com",
    "flask.palletsprojects.com", "getbootstrap.com", "git-scm.com", "github.com/anthropics", "gradle.org",
    "graphql.org", "hibernate.org", "httpd.apache.org", "jestjs.io", "jquery.com", "jupyter.org", "keras.io",
    "kotlinlang.org", "kubernetes.io", "laravel.com", "learn.microsoft.com", "matplotlib.org",
    "maven.apache.org", "modelcontextprotocol.io", "nextjs.org", "nginx.org", "nodejs.org", "numpy.org",
    "pandas.pydata.org", "platform.claude.com", "prisma.io", "pytorch.org", "react.dev", "reactnative.dev",
    "reactrouter.com", "redis.io", "redux.js.org", "requests.readthedocs.io", "ruby-doc.org",
    "scikit-learn.org", "selenium.dev", "spark.apache.org", "symfony.com", "tailwindcss.com", "threejs.org",
    "tomcat.apache.org", "vercel.com/docs", "vuejs.org", "webpack.js.org", "www.ansible.com",
    "www.docker.com", "www.mongodb.com", "www.php.net", "www.postgresql.org", "www.sqlite.org",
    "www.tensorflow.org", "www.terraform.io", "www.typescriptlang.org",
];

impl<'a> Judge<'a, '_> {
    pub(super) fn web_fetch(&self, url: &'a str) -> Step<'a> {
        let Some(host) = host_of(url) else { return Step::new(url, Verdict::Ask, Reason::NoRule) };
        let restriction = |verdict| self.rules.domain(verdict, &host).next();
        let allow = || self.allowing(|rules| rules.domain(Verdict::Allow, &host).next());
        if let Some(rule) = restriction(Verdict::Deny).or_else(|| restriction(Verdict::Ask)).or_else(allow) {
            return Step::by_rule(url, rule);
        }
        let path =
            url.splitn(4, '/').nth(3).and_then(|path| path.split(['?', '#']).next()).unwrap_or_default();
        let is_approved = APPROVED.iter().any(|site| match site.split_once('/') {
            Some((name, folder)) => name == host && path.split('/').next() == Some(folder),
            None => *site == host,
        });
        match is_approved {
            true => {
                Step::new(url, Verdict::Allow, Reason::Free("Claude Code approves this documentation site"))
            }
            false => Step::new(url, Verdict::Ask, Reason::NoRule),
        }
    }
}
