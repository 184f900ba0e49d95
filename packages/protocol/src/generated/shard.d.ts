import * as $protobuf from "protobufjs";
export namespace tidegate {

    namespace v1 {

        interface ICheckpoint {
            formatVersion?: (number|null);
            holder?: (string|null);
            uid?: (string|null);
            savedAtMs?: (number|null);
            snapshot?: (Uint8Array|null);
            decision?: (Uint8Array|null);
            decisionSequence?: (number|null);
            fleet?: (tidegate.v1.IInferredFleet|null);
        }

        class Checkpoint implements ICheckpoint {
            constructor(properties?: tidegate.v1.ICheckpoint);
            public formatVersion: number;
            public holder: string;
            public uid: string;
            public savedAtMs: number;
            public snapshot: Uint8Array;
            public decision: Uint8Array;
            public decisionSequence: number;
            public fleet?: (tidegate.v1.IInferredFleet|null);
            public static encode(message: tidegate.v1.ICheckpoint, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.Checkpoint;
        }

        interface IInferredFleet {
            replicas?: (number|null);
            registeredReplicas?: (number|null);
            pods?: (string[]|null);
        }

        class InferredFleet implements IInferredFleet {
            constructor(properties?: tidegate.v1.IInferredFleet);
            public replicas: number;
            public registeredReplicas: number;
            public pods: string[];
            public static encode(message: tidegate.v1.IInferredFleet, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.InferredFleet;
        }

        interface IHeartbeat {
            id?: (string|null);
            instance?: (string|null);
            maxRevisions?: (number|null);
            standby?: (boolean|null);
            beat?: (number|null);
            hears?: (string[]|null);
        }

        class Heartbeat implements IHeartbeat {
            constructor(properties?: tidegate.v1.IHeartbeat);
            public id: string;
            public instance: string;
            public maxRevisions: number;
            public standby: boolean;
            public beat: number;
            public hears: string[];
            public static encode(message: tidegate.v1.IHeartbeat, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.Heartbeat;
        }

        interface IShardReport {
            id?: (string|null);
            maxRevisions?: (number|null);
            reportsPerSecond?: (number|null);
            uptimeSeconds?: (number|null);
            revisions?: (string[]|null);
            partial?: (boolean|null);
            members?: (string[]|null);
            storageProblem?: (string|null);
            outdatedSenders?: ({ [k: string]: number }|null);
            historyProblem?: (string|null);
        }

        class ShardReport implements IShardReport {
            constructor(properties?: tidegate.v1.IShardReport);
            public id: string;
            public maxRevisions: number;
            public reportsPerSecond: number;
            public uptimeSeconds: number;
            public revisions: string[];
            public partial: boolean;
            public members: string[];
            public storageProblem: string;
            public outdatedSenders: { [k: string]: number };
            public historyProblem: string;
            public static encode(message: tidegate.v1.IShardReport, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.ShardReport;
        }
    }
}
