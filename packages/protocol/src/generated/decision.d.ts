import * as $protobuf from "protobufjs";
export namespace tidegate {

    namespace v1 {

        interface IDecision {
            formatVersion?: (number|null);
            namespace?: (string|null);
            name?: (string|null);
            time?: (string|null);
            sequence?: (number|null);
            shard?: (string|null);
            replicas?: (number|null);
            readyReplicas?: (number|null);
            recommendedReplicas?: (number|null);
            desiredReplicas?: (number|null);
            routing?: (tidegate.v1.Decision.Routing|null);
            reason?: (string|null);
            explanation?: (string|null);
            loadKnown?: (boolean|null);
            observedConcurrency?: (number|null);
            observedRps?: (number|null);
            currentConcurrency?: (number|null);
            currentRps?: (number|null);
            queuedRequests?: (number|null);
            capacity?: (number|null);
            excessBurstCapacity?: (number|null);
            algorithm?: (string|null);
            metric?: (string|null);
            panic?: (boolean|null);
            held?: (boolean|null);
            shadow?: (boolean|null);
            pods?: (tidegate.v1.IPodLoad[]|null);
            steps?: (tidegate.v1.IStep[]|null);
            hints?: (string[]|null);
            conditions?: (string[]|null);
            claims?: (tidegate.v1.IClaim[]|null);
            objective?: (tidegate.v1.IObjectiveStatus|null);
        }

        class Decision implements IDecision {
            constructor(properties?: tidegate.v1.IDecision);
            public formatVersion: number;
            public namespace: string;
            public name: string;
            public time: string;
            public sequence: number;
            public shard: string;
            public replicas: number;
            public readyReplicas: number;
            public recommendedReplicas: number;
            public desiredReplicas: number;
            public routing: tidegate.v1.Decision.Routing;
            public reason: string;
            public explanation: string;
            public loadKnown: boolean;
            public observedConcurrency: number;
            public observedRps: number;
            public currentConcurrency: number;
            public currentRps: number;
            public queuedRequests: number;
            public capacity: number;
            public excessBurstCapacity: number;
            public algorithm: string;
            public metric: string;
            public panic: boolean;
            public held: boolean;
            public shadow: boolean;
            public pods: tidegate.v1.IPodLoad[];
            public steps: tidegate.v1.IStep[];
            public hints: string[];
            public conditions: string[];
            public claims: tidegate.v1.IClaim[];
            public objective?: (tidegate.v1.IObjectiveStatus|null);
            public static encode(message: tidegate.v1.IDecision, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.Decision;
        }

        namespace Decision {

            enum Routing {
                PROXY = 0,
                SERVE = 1
            }
        }

        interface IObjectiveStatus {
            objectiveMs?: (number|null);
            percentile?: (number|null);
            state?: (string|null);
            latencyMs?: (number|null);
            slowShare?: (number|null);
            budgetLeft?: (number|null);
            learnedTarget?: (number|null);
            reachableMs?: (number|null);
        }

        class ObjectiveStatus implements IObjectiveStatus {
            constructor(properties?: tidegate.v1.IObjectiveStatus);
            public objectiveMs: number;
            public percentile: number;
            public state: string;
            public latencyMs?: (number|null);
            public slowShare?: (number|null);
            public budgetLeft?: (number|null);
            public learnedTarget?: (number|null);
            public reachableMs?: (number|null);
            public static encode(message: tidegate.v1.IObjectiveStatus, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.ObjectiveStatus;
        }

        interface IClaim {
            signal?: (string|null);
            known?: (boolean|null);
            replicas?: (number|null);
            load?: (number|null);
            target?: (number|null);
            won?: (boolean|null);
        }

        class Claim implements IClaim {
            constructor(properties?: tidegate.v1.IClaim);
            public signal: string;
            public known: boolean;
            public replicas: number;
            public load: number;
            public target: number;
            public won: boolean;
            public static encode(message: tidegate.v1.IClaim, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.Claim;
        }

        interface IPodLoad {
            name?: (string|null);
            state?: (string|null);
            concurrency?: (number|null);
            rps?: (number|null);
            queuedRequests?: (number|null);
        }

        class PodLoad implements IPodLoad {
            constructor(properties?: tidegate.v1.IPodLoad);
            public name: string;
            public state: string;
            public concurrency: number;
            public rps: number;
            public queuedRequests: number;
            public static encode(message: tidegate.v1.IPodLoad, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.PodLoad;
        }

        interface IStep {
            stage?: (string|null);
            text?: (string|null);
        }

        class Step implements IStep {
            constructor(properties?: tidegate.v1.IStep);
            public stage: string;
            public text: string;
            public static encode(message: tidegate.v1.IStep, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.Step;
        }
    }
}
