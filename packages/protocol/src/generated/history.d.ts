import * as $protobuf from "protobufjs";
export namespace tidegate {

    namespace v1 {

        interface IHistoryPage {
            formatVersion?: (number|null);
            sections?: (tidegate.v1.HistoryPage.ISection[]|null);
        }

        class HistoryPage implements IHistoryPage {
            constructor(properties?: tidegate.v1.IHistoryPage);
            public formatVersion: number;
            public sections: tidegate.v1.HistoryPage.ISection[];
            public static encode(message: tidegate.v1.IHistoryPage, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.HistoryPage;
        }

        namespace HistoryPage {

            interface ISection {
                start?: (number|null);
                rows?: (Uint8Array|null);
                decisions?: (Uint8Array|null);
                hasPolicyChange?: (boolean|null);
                isPlain?: (boolean|null);
            }

            class Section implements ISection {
                constructor(properties?: tidegate.v1.HistoryPage.ISection);
                public start: number;
                public rows: Uint8Array;
                public decisions: Uint8Array;
                public hasPolicyChange: boolean;
                public isPlain: boolean;
                public static encode(message: tidegate.v1.HistoryPage.ISection, writer?: $protobuf.Writer): $protobuf.Writer;
                public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.HistoryPage.Section;
            }
        }

        interface IRowTable {
            firstStart?: (number|null);
            startSteps?: (number[]|null);
            lengths?: (number[]|null);
            series?: (tidegate.v1.RowTable.ISeries[]|null);
        }

        class RowTable implements IRowTable {
            constructor(properties?: tidegate.v1.IRowTable);
            public firstStart: number;
            public startSteps: number[];
            public lengths: number[];
            public series: tidegate.v1.RowTable.ISeries[];
            public static encode(message: tidegate.v1.IRowTable, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.RowTable;
        }

        namespace RowTable {

            interface ISeries {
                name?: (string|null);
                digits?: (number|null);
                seconds?: (number[]|null);
                means?: (number[]|null);
                peaks?: (number[]|null);
            }

            class Series implements ISeries {
                constructor(properties?: tidegate.v1.RowTable.ISeries);
                public name: string;
                public digits: number;
                public seconds: number[];
                public means: number[];
                public peaks: number[];
                public static encode(message: tidegate.v1.RowTable.ISeries, writer?: $protobuf.Writer): $protobuf.Writer;
                public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.RowTable.Series;
            }
        }

        interface IKeptDecisions {
            entries?: (tidegate.v1.KeptDecisions.IEntry[]|null);
        }

        class KeptDecisions implements IKeptDecisions {
            constructor(properties?: tidegate.v1.IKeptDecisions);
            public entries: tidegate.v1.KeptDecisions.IEntry[];
            public static encode(message: tidegate.v1.IKeptDecisions, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.KeptDecisions;
        }

        namespace KeptDecisions {

            interface ISetting {
                key?: (string|null);
                value?: (string|null);
                origin?: (string|null);
            }

            class Setting implements ISetting {
                constructor(properties?: tidegate.v1.KeptDecisions.ISetting);
                public key: string;
                public value: string;
                public origin: string;
                public static encode(message: tidegate.v1.KeptDecisions.ISetting, writer?: $protobuf.Writer): $protobuf.Writer;
                public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.KeptDecisions.Setting;
            }

            interface IPolicyChange {
                key?: (string|null);
                from?: (string|null);
                to?: (string|null);
            }

            class PolicyChange implements IPolicyChange {
                constructor(properties?: tidegate.v1.KeptDecisions.IPolicyChange);
                public key: string;
                public from?: (string|null);
                public to?: (string|null);
                public static encode(message: tidegate.v1.KeptDecisions.IPolicyChange, writer?: $protobuf.Writer): $protobuf.Writer;
                public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.KeptDecisions.PolicyChange;
            }

            interface IEntry {
                decision?: (Uint8Array|null);
                changes?: (string[]|null);
                settings?: (tidegate.v1.KeptDecisions.ISetting[]|null);
                policyChanges?: (tidegate.v1.KeptDecisions.IPolicyChange[]|null);
                omittedAfter?: (number|null);
            }

            class Entry implements IEntry {
                constructor(properties?: tidegate.v1.KeptDecisions.IEntry);
                public decision: Uint8Array;
                public changes: string[];
                public settings: tidegate.v1.KeptDecisions.ISetting[];
                public policyChanges: tidegate.v1.KeptDecisions.IPolicyChange[];
                public omittedAfter: number;
                public static encode(message: tidegate.v1.KeptDecisions.IEntry, writer?: $protobuf.Writer): $protobuf.Writer;
                public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.KeptDecisions.Entry;
            }
        }
    }
}
