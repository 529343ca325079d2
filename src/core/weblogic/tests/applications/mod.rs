//! The rules of `docs/rules/applications.md` that are about files.

mod archives;
mod beans;
mod modules;
mod plans;

use super::{import, try_import};
use crate::domain::Kind;
use crate::weblogic::{Export, Import, ImportNoteKind, Input};

/// Cluster `c1` has `jms1` and `jms2`, and `back` listens at back:8001. `more` goes into the domain.
fn config(more: &str) -> String {
    format!(
        "<domain><name>d</name>
        <server><name>ms1</name><cluster>c1</cluster></server><server><name>ms2</name><cluster>c1</cluster></server>
        <server><name>back</name><listen-port>8001</listen-port><listen-address>back</listen-address></server>
        <cluster><name>c1</name></cluster>
        <jms-server><name>jms1</name><target>ms1</target></jms-server>
        <jms-server><name>jms2</name><target>ms2</target></jms-server>
        <jms-system-resource><name>sys</name><target>c1</target></jms-system-resource>{more}</domain>"
    )
}

const SYSTEM: &str = "<weblogic-jms><uniform-distributed-queue name='q'>
    <default-targeting-enabled>true</default-targeting-enabled><jndi-name>jms/q</jndi-name>
    </uniform-distributed-queue></weblogic-jms>";

const APPLICATION: &str = "<weblogic-application>
    <module><name>db</name><path>jdbc/db-jdbc.xml</path></module>
    <module><name>own</name><type>JMS</type><path>jms/own-jms.xml</path></module></weblogic-application>";

const OWN: &str = "<weblogic-jms>
    <destination-key name='a'/><destination-key name='b'/><destination-key name='c'/>
    <queue name='work'><sub-deployment-name>group</sub-deployment-name><destination-key>a</destination-key>
      <delivery-failure-params><redelivery-limit>1</redelivery-limit></delivery-failure-params></queue>
    </weblogic-jms>";

/// A weblogic-ejb-jar.xml with the bean Packer.
fn weblogic(descriptor: &str, after: &str) -> String {
    format!(
        "<weblogic-ejb-jar xmlns='http://xmlns.oracle.com/weblogic/weblogic-ejb-jar'><weblogic-enterprise-bean>
        <ejb-name>Packer</ejb-name><message-driven-descriptor>{descriptor}</message-driven-descriptor>{after}
        </weblogic-enterprise-bean></weblogic-ejb-jar>"
    )
}

const ON_Q: &str = "<destination-jndi-name>jms/q</destination-jndi-name>";

/// An ejb-jar.xml with the bean Packer.
fn standard(properties: &[(&str, &str)], inside: &str, after: &str) -> String {
    let property = |(name, value): &(&str, &str)| {
        format!(
            "<activation-config-property><activation-config-property-name>{name}</activation-config-property-name>
            <activation-config-property-value>{value}</activation-config-property-value></activation-config-property>"
        )
    };
    let properties: String = properties.iter().map(property).collect();
    format!(
        "<ejb-jar><enterprise-beans><session><ejb-name>Other</ejb-name></session><message-driven><ejb-name>Packer</ejb-name>
        {inside}<activation-config>{properties}</activation-config></message-driven></enterprise-beans>{after}</ejb-jar>"
    )
}

fn zip<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Vec<u8> {
    let files = files.iter().map(|(path, content)| (path.to_string(), content.as_ref())).collect();
    Export { files, notes: Vec::new() }.zipped()
}

/// With the module `own`, and a jar whose bean has this descriptor.
fn ear(descriptor: &str) -> Vec<u8> {
    zip(&[
        ("META-INF/weblogic-application.xml", APPLICATION.into()),
        ("jms/own-jms.xml", OWN.into()),
        ("beans.jar", zip(&[("META-INF/weblogic-ejb-jar.xml", weblogic(descriptor, ""))])),
    ])
}

const LINKED: &str = "<destination-resource-link>own#work</destination-resource-link>";

/// That of `ear`.
fn deployment(more: &str) -> String {
    format!(
        "<app-deployment><name>shop#v2</name><target>c1</target><source-path>/apps/shop-2.ear</source-path>
        <sub-deployment><name>own</name><sub-deployment><name>group</name><target>jms2</target></sub-deployment></sub-deployment>
        {more}</app-deployment>"
    )
}

fn with_domain(more: &str, files: &[(&str, Vec<u8>)]) -> Import {
    import(&[&[("config.xml", config(more).into()), ("sys-jms.xml", SYSTEM.into())], files].concat())
}

fn folder(files: &[(&str, Vec<u8>)]) -> Import {
    let mut input = Input::default();
    files
        .iter()
        .filter(|(path, _)| Input::wants_file(path))
        .for_each(|(path, it)| input.add_found(path, it.clone()).unwrap());
    input.import().unwrap()
}

impl Import {
    fn packer(&self, attribute: &str) -> serde_json::Value {
        self.value(Kind::Mdb, "Packer", attribute)
    }

    pub(super) fn names_of(&self, kind: Kind) -> Vec<&str> {
        self.scenario.model.of_kind(kind).map(|resource| &*resource.key.name).collect()
    }

    fn warnings(&self) -> Vec<&str> {
        self.notes.iter().filter(|note| note.kind == ImportNoteKind::Problem).map(|note| &*note.text).collect()
    }

    pub(super) fn all_text(&self) -> String {
        format!("{:?} {:?} {}", self.notes, self.gaps, self.scenario.to_json())
    }
}
