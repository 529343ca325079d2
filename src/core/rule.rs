//! The ids of the rules in `docs/rules/` that a message, a finding or a help text cites.

use serde::{Serialize, Serializer};

/// Written as in the rule books: `LB_8` is "LB-8".
#[rustfmt::skip]
#[allow(non_camel_case_types)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "SCREAMING-KEBAB-CASE")]
pub enum Rule {
    /// What follows from no rule in particular.
    #[default]
    #[strum(serialize = "")]
    None,
    ACK_1, ACK_2, ACK_4, ACK_5, ACK_6, ACK_7, ACK_8,
    APP_1, APP_3, APP_4, APP_5, APP_6,
    ASYNC_1, ASYNC_2, ASYNC_4, ASYNC_5,
    BRG_1, BRG_2, BRG_3, BRG_4, BRG_5, BRG_6, BRG_7, BRG_8, BRG_9, BRG_10, BRG_11, BRG_12, BRG_13, BRG_14, BRG_15,
    CON_1, CON_2, CON_3, CON_4, CON_5, CON_6, CON_7, CON_8,
    DIALECT_5,
    DT_1, DT_3, DT_4, DT_5, DT_7, DT_8, DT_9, DT_10,
    EJB_1, EJB_4, EJB_5, EJB_6, EJB_7,
    EXP_1, EXP_2, EXP_3, EXP_4,
    FGN_1, FGN_2, FGN_3, FGN_4, FGN_5, FGN_7,
    FLOW_1, FLOW_2, FLOW_4, FLOW_5, FLOW_6, FLOW_7,
    HA_1, HA_2, HA_3, HA_4, HA_5, HA_7, HA_8, HA_9, HA_10, HA_11, HA_12,
    LAT_1, LAT_2, LAT_3, LAT_5,
    LB_1, LB_2, LB_3, LB_4, LB_5, LB_6, LB_7, LB_8, LB_9, LB_10, LB_11, LB_12, LB_13, LB_16, LB_18, LB_19, LB_20,
    LEASE_2, LEASE_3, LEASE_4, LEASE_5, LEASE_6, LEASE_7, LEASE_9,
    LIFE_1, LIFE_6,
    LOAD_1, LOAD_2, LOAD_3, LOAD_4, LOAD_5, LOAD_6, LOAD_7, LOAD_8, LOAD_9, LOAD_10,
    MDB_1, MDB_2, MDB_3, MDB_4, MDB_5, MDB_9,
    MON_6,
    MSG_1, MSG_2, MSG_3, MSG_4, MSG_5, MSG_6, MSG_7, MSG_8, MSG_10, MSG_11, MSG_12, MSG_13, MSG_14, MSG_15, MSG_16,
    MSG_17,
    PAGE_1, PAGE_3, PAGE_4, PAGE_5, PAGE_6,
    PAUSE_1, PAUSE_2, PAUSE_3, PAUSE_4,
    PROD_1, PROD_3, PROD_4, PROD_5, PROD_6, PROD_7, PROD_8, PROD_9, PROD_10, PROD_11,
    QUE_1, QUE_3, QUE_4, QUE_5, QUE_6, QUE_7,
    QUO_1, QUO_2, QUO_3, QUO_4, QUO_5, QUO_6, QUO_7, QUO_8, QUO_9,
    RED_1, RED_3, RED_4, RED_5, RED_6,
    SAF_1, SAF_2, SAF_3, SAF_4, SAF_5, SAF_6, SAF_7, SAF_8, SAF_9, SAF_10,
    SEL_1, SEL_14,
    SORT_1, SORT_2, SORT_3,
    SPR_1, SPR_2, SPR_3, SPR_4, SPR_5, SPR_6, SPR_7, SPR_8, SPR_9, SPR_10, SPR_11, SPR_12, SPR_14,
    STO_2, STO_3, STO_4, STO_5, STO_7, STO_8, STO_9, STO_10,
    STOP_1, STOP_2, STOP_3, STOP_4, STOP_6, STOP_7,
    SUB_1, SUB_2, SUB_3, SUB_4, SUB_5, SUB_6, SUB_7, SUB_8, SUB_9, SUB_10, SUB_11,
    SUSP_1, SUSP_2, SUSP_3, SUSP_4, SUSP_5,
    TGT_1, TGT_3, TGT_4, TGT_5, TGT_6, TGT_7, TGT_8, TGT_9, TGT_10, TGT_11, TGT_12, TGT_13, TGT_14, TGT_15, TGT_16,
    TX_1, TX_2, TX_3, TX_4, TX_5, TX_6,
    UOO_1, UOO_2, UOO_3, UOO_6, UOO_7, UOO_8,
    UOW_1, UOW_2, UOW_3, UOW_4, UOW_5,
    WSM_1, WSM_2, WSM_3, WSM_4, WSM_5, WSM_6,
}

impl Rule {
    /// Empty for `None`.
    pub fn id(self) -> &'static str {
        self.into()
    }

    /// Whether it says where a resource is deployed.
    #[rustfmt::skip]
    pub(crate) fn is_about_targeting(self) -> bool {
        use Rule::*;
        matches!(self, TGT_1 | TGT_3 | TGT_4 | TGT_5 | TGT_6 | TGT_7 | TGT_8 | TGT_9 | TGT_10 | TGT_11 | TGT_12 | TGT_13
            | TGT_14 | TGT_15 | TGT_16)
    }

    /// What follows a sentence to cite it, such as " (LB-8)".
    pub fn citation(self) -> String {
        if self == Self::None { String::new() } else { format!(" ({self})") }
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.id())
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}
