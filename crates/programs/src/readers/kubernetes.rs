//! kubectl's many ways to name a kind of resource, and the lists of files that it and Helm take.

use sayso_shell::Arg;

use crate::reading::Reading;
use crate::{Class, Opt, PathUse};

/// Their operands start with `KIND[,KIND]`, or are `KIND/NAME`.
const TAKE_RESOURCES: &str =
    "get describe delete create edit patch scale autoscale expose label annotate wait top rollout";

/// Each kind, with its short name if it has one.
const KINDS: &str = "all certificatesigningrequest=csr clusterrole clusterrolebinding configmap=cm cronjob=cj
    customresourcedefinition=crd customresourcedefinition=crds daemonset=ds deployment=deploy endpoints=ep event=ev
    horizontalpodautoscaler=hpa ingress=ing job limitrange=limits namespace=ns networkpolicy=netpol node=no
    persistentvolume=pv persistentvolumeclaim=pvc pod=po poddisruptionbudget=pdb priorityclass=pc replicaset=rs
    replicationcontroller=rc resourcequota=quota role rolebinding secret service=svc serviceaccount=sa statefulset=sts
    storageclass=sc";

const IN_ALL: &str = "pod service replicationcontroller daemonset deployment replicaset statefulset horizontalpodautoscaler cronjob job";

pub fn kubectl(reading: &mut Reading) {
    reading.assign_operands();
    read_file_lists(reading, "--filename");
    let subcommand = reading.out.subcommands.first().map_or("", String::as_str);
    if TAKE_RESOURCES.split_ascii_whitespace().any(|name| name == subcommand) {
        read_resources(reading);
    }
}

pub fn helm(reading: &mut Reading) {
    reading.assign_operands();
    read_file_lists(reading, "--values");
}

/// A value is a line of CSV, and each of its fields a file or a URL.
fn read_file_lists(reading: &mut Reading, option: &str) {
    for value in reading.out.values(option).cloned().collect::<Vec<_>>() {
        let Some(text) = value.literal() else { continue };
        if text.contains(':') {
            reading.raise(Class::Fetches);
        }
        for file in text.split(',').filter(|_| text.contains([',', '"'])) {
            reading.doubt();
            reading.touch(file.trim_matches('"').into(), PathUse::Read, false);
        }
    }
}

/// A command may name several kinds in any order, as it may options, so each becomes a `--resource`.
/// The names, and the kinds that a cluster adds, stay operands.
fn read_resources(reading: &mut Reading) {
    let mut kinds: Vec<Arg> = Vec::new();
    let mut names = Vec::new();
    for (place, operand) in std::mem::take(&mut reading.out.operands).into_iter().enumerate() {
        // The first word may be the value of an option that the catalog lacks.
        let may_be_kind = place == 0 || reading.scan.unknown_option && kinds.is_empty();
        let (list, name) = match operand.prefix().split_once('/') {
            Some((list, _)) if !list.contains('=') => (list, Some(operand.after(list.len() + 1))),
            _ if may_be_kind && operand.literal().is_some() => (operand.prefix(), None),
            _ => {
                kinds.extend(may_be_kind.then(|| operand.clone()));
                names.push(operand);
                continue;
            }
        };
        for word in list.split(',') {
            match kind_named(word) {
                Some("all") => kinds.extend(IN_ALL.split(' ').chain(["all"]).map(Arg::from)),
                Some(kind) => kinds.push(kind.into()),
                None => names.push(word.into()),
            }
        }
        names.extend(name);
    }
    reading.out.operands = names;
    reading
        .out
        .options
        .extend(kinds.into_iter().map(|kind| Opt { name: "--resource".into(), value: Some(kind) }));
}

/// The kind in `ns`, `Namespaces` or `deployments.v1.apps`.
fn kind_named(word: &str) -> Option<&'static str> {
    let word = word.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_form_of = |kind: &str| {
        word.strip_prefix(kind).is_some_and(|ending| matches!(ending, "" | "s" | "es"))
            || kind.strip_suffix('y').is_some_and(|stem| word.strip_prefix(stem) == Some("ies"))
    };
    KINDS
        .split_ascii_whitespace()
        .map(|entry| entry.split_once('=').unwrap_or((entry, entry)))
        .find(|(kind, short)| word == *short || is_form_of(kind))
        .map(|(kind, _)| kind)
}
