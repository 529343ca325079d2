//! The exceptions that a JMS call can throw.

use crate::rule::Rule;

pub type JmsResult<T> = Result<T, JmsError>;

/// A thrown exception: its class, the reason in plain words, and the rule that demands it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {message}", .exception.name())]
pub struct JmsError {
    pub exception: Exception,
    pub rule: Rule,
    pub message: String,
    /// Whether trying again cannot help.
    pub is_lasting: bool,
}

impl JmsError {
    /// Marks a call that is wrong in itself, so that no later state of the servers lets it succeed.
    pub fn lasting(self) -> Self {
        Self { is_lasting: true, ..self }
    }
}

macro_rules! exceptions {
    ($($variant:ident = $package:literal $name:literal $(or $unchecked:literal)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Exception { $($variant,)* }

        impl Exception {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn package(self) -> &'static str {
                match self { $(Self::$variant => $package,)* }
            }

            /// What JMSContext, JMSProducer and JMSConsumer throw instead; always in `javax.jms`.
            pub fn unchecked_twin(self) -> Option<&'static str> {
                match self { $(Self::$variant => None$(.or(Some($unchecked)))?,)* }
            }
        }
    };
}

exceptions! {
    Jms = "javax.jms" "JMSException" or "JMSRuntimeException",
    IllegalState = "javax.jms" "IllegalStateException" or "IllegalStateRuntimeException",
    InvalidClientId = "javax.jms" "InvalidClientIDException" or "InvalidClientIDRuntimeException",
    InvalidDestination = "javax.jms" "InvalidDestinationException" or "InvalidDestinationRuntimeException",
    InvalidSelector = "javax.jms" "InvalidSelectorException" or "InvalidSelectorRuntimeException",
    MessageEof = "javax.jms" "MessageEOFException",
    MessageFormat = "javax.jms" "MessageFormatException" or "MessageFormatRuntimeException",
    MessageNotReadable = "javax.jms" "MessageNotReadableException",
    MessageNotWriteable = "javax.jms" "MessageNotWriteableException" or "MessageNotWriteableRuntimeException",
    ResourceAllocation = "javax.jms" "ResourceAllocationException" or "ResourceAllocationRuntimeException",
    TransactionInProgress = "javax.jms" "TransactionInProgressException" or "TransactionInProgressRuntimeException",
    TransactionRolledBack = "javax.jms" "TransactionRolledBackException" or "TransactionRolledBackRuntimeException",
    JmsRuntime = "javax.jms" "JMSRuntimeException",
    InvalidDestinationRuntime = "javax.jms" "InvalidDestinationRuntimeException",
    MessageFormatRuntime = "javax.jms" "MessageFormatRuntimeException",
    ConsumerClosed = "weblogic.jms.extensions" "ConsumerClosedException" or "JMSRuntimeException",
    JmsOrder = "weblogic.jms.extensions" "JMSOrderException" or "JMSRuntimeException",
    BadSequenceNumber = "weblogic.jms.extensions" "BadSequenceNumberException" or "JMSRuntimeException",
    DuplicateSequenceNumber = "weblogic.jms.extensions" "DuplicateSequenceNumberException" or "JMSRuntimeException",
    OutOfSequenceRange = "weblogic.jms.extensions" "OutOfSequenceRangeException" or "JMSRuntimeException",
    NameNotFound = "javax.naming" "NameNotFoundException",
    Communication = "javax.naming" "CommunicationException",
    Xa = "javax.transaction.xa" "XAException",
    ClassCast = "java.lang" "ClassCastException",
    NoSuchMethod = "java.lang" "NoSuchMethodError",
    IllegalArgument = "java.lang" "IllegalArgumentException",
    IndexOutOfBounds = "java.lang" "IndexOutOfBoundsException",
    NullPointer = "java.lang" "NullPointerException",
    NumberFormat = "java.lang" "NumberFormatException",
    NoSuchElement = "java.util" "NoSuchElementException",
    UnsupportedOperation = "java.lang" "UnsupportedOperationException",
}

impl Exception {
    #[cold]
    pub fn because(self, rule: Rule, message: impl Into<String>) -> JmsError {
        let is_lasting = matches!(self, Self::InvalidSelector | Self::NoSuchMethod | Self::ClassCast);
        JmsError { exception: self, rule, message: message.into(), is_lasting }
    }
}
