use super::*;
use crate::weblogic::ImportNoteKind::Problem;

fn jar() -> Vec<u8> {
    zip(&[("META-INF/weblogic-ejb-jar.xml", weblogic(ON_Q, ""))])
}

#[test]
fn a_bean_is_found_in_a_war_in_an_ear_in_a_zip() {
    let war = zip(&[("WEB-INF/weblogic-ejb-jar.xml", weblogic(ON_Q, ""))]);
    let import = import(&[("all.zip", zip(&[("apps/shop.ear", zip(&[("web.war", war)]))]))]);
    assert_eq!([import.packer("application"), import.scenario.name.clone().into()], ["shop", "shop"]);
}

#[test]
fn libraries_and_other_files_of_an_application_count_against_no_limit() {
    let names: Vec<_> = (0..5100).map(|n| format!("texts/{n}.xml")).collect();
    let mut files: Vec<_> = names.iter().map(|name| (&**name, b"<text/>".to_vec())).collect();
    let listing = "<application><module><ejb>beans.jar</ejb></module></application>";
    let damaged = || b"PK\x03\x04 damaged".to_vec();
    files.extend([
        ("beans.jar", jar()),
        ("lib/a.jar", damaged()),
        ("unlisted.jar", damaged()),
        ("config.xml", "<domain".into()),
    ]);
    files.push(("META-INF/application.xml", listing.into()));
    let import = import(&[("shop.ear", zip(&files))]);
    assert_eq!((import.names_of(Kind::Mdb), import.warnings()), (vec!["Packer"], vec![]));
}

#[test]
fn a_project_s_folder_gives_each_bean_once_and_says_nothing_of_other_archives() {
    let descriptor = || weblogic(ON_Q, "").into_bytes();
    let import = folder(&[
        ("shop/src/main/resources/META-INF/weblogic-ejb-jar.xml", descriptor()),
        ("shop/target/classes/META-INF/weblogic-ejb-jar.xml", descriptor()),
        ("shop/target/shop.jar", jar()),
        ("shop/tools/broken.jar", b"PK\x03\x04".to_vec()),
        ("shop/tools/other.jar", zip(&[("META-INF/ejb-jar.xml", "<ejb-jar/>")])),
    ]);
    assert_eq!((import.names_of(Kind::Mdb), import.names_of(Kind::Application)), (vec!["Packer"], vec!["shop"]));
    assert!(!import.all_text().contains("tools/"));
}

#[test]
fn a_packed_domain_is_still_a_folder() {
    let template = zip(&[("config/config.xml", config("")), ("config/jms/sys-jms.xml", SYSTEM.into())]);
    assert_eq!(import(&[("domain.jar", template)]).names_of(Kind::DistributedQueue), ["q"]);
}

#[test]
fn what_is_too_deep_too_large_or_broken_is_named() {
    let cause = |name: &str, bytes: Vec<u8>| try_import(&[(name, bytes)]).err().unwrap().to_string();
    let deep = (0..4).fold(jar(), |inner, _| zip(&[("a.jar", inner)]));
    assert!(cause("x.ear", deep).ends_with("archives are nested deeper than the limit of 4"));
    assert!(
        cause("x.ear", zip(&[("a.jar", b"PK\x03\x04")])).starts_with("x.ear/a.jar: error: the zip archive is damaged")
    );
    assert!(
        cause("ejb-jar.xml", "<ejb-jar>\n<a>hunter2".into()).starts_with("ejb-jar.xml:2:1: error: not well-formed")
    );
    assert!(Input::default().check_size("x.ear", 257 << 20).unwrap_err().cause.contains("limit of 256 MiB"));
    import(&[("x.jar", zip(&[("META-INF/ejb-jar.xml", "<ejb-jar>")]))]).says(Problem, "This file is not read");
}

#[test]
fn a_spring_context_in_a_war_is_read_with_its_properties() {
    let context = include_str!("../../../../../tests/fixtures/spring/shop-context.xml");
    let war = zip(&[("WEB-INF/jms.xml", context), ("WEB-INF/classes/shop.properties", "shop.factory=jms/own")]);
    let read = crate::weblogic::tests::import(&[("shop.war", war)]);
    assert_eq!(read.value(crate::domain::Kind::Consumer, "packer", "factory"), "jms/own");
}
