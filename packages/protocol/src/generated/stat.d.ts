import * as $protobuf from "protobufjs";
export namespace metrics {

    interface IStat {
        podName?: (string|null);
        averageConcurrentRequests?: (number|null);
        averageProxiedConcurrentRequests?: (number|null);
        requestCount?: (number|null);
        proxiedRequestCount?: (number|null);
        processUptime?: (number|null);
        timestamp?: (number|null);
        source?: (metrics.Stat.Source|null);
        periodMs?: (number|null);
        sequence?: (number|null);
        runningRequests?: (number|null);
        queuedRequests?: (number|null);
        averageQueuedRequests?: (number|null);
        completedCount?: (number|null);
        meanServiceSeconds?: (number|null);
        rejectedCount?: (number|null);
        draining?: (boolean|null);
        instanceId?: (string|null);
        surge?: (boolean|null);
        queueError?: (string|null);
        queueArrivalsKnown?: (boolean|null);
        queueCompletionsKnown?: (boolean|null);
        failedCount?: (number|null);
        meanFailedSeconds?: (number|null);
        abandonedCount?: (number|null);
        latencyCounts?: (number[]|null);
        label?: (string|null);
        value?: (number|null);
        valueKnown?: (boolean|null);
        valueError?: (string|null);
        usage?: (metrics.IUsage|null);
        queueState?: (metrics.IQueueState|null);
    }

    class Stat implements IStat {
        constructor(properties?: metrics.IStat);
        public podName: string;
        public averageConcurrentRequests: number;
        public averageProxiedConcurrentRequests: number;
        public requestCount: number;
        public proxiedRequestCount: number;
        public processUptime: number;
        public timestamp: number;
        public source: metrics.Stat.Source;
        public periodMs: number;
        public sequence: number;
        public runningRequests: number;
        public queuedRequests: number;
        public averageQueuedRequests: number;
        public completedCount: number;
        public meanServiceSeconds: number;
        public rejectedCount: number;
        public draining: boolean;
        public instanceId: string;
        public surge: boolean;
        public queueError: string;
        public queueArrivalsKnown: boolean;
        public queueCompletionsKnown: boolean;
        public failedCount: number;
        public meanFailedSeconds: number;
        public abandonedCount: number;
        public latencyCounts: number[];
        public label: string;
        public value: number;
        public valueKnown: boolean;
        public valueError: string;
        public usage?: (metrics.IUsage|null);
        public queueState?: (metrics.IQueueState|null);
        public static encode(message: metrics.IStat, writer?: $protobuf.Writer): $protobuf.Writer;
        public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): metrics.Stat;
    }

    namespace Stat {

        enum Source {
            SIDECAR = 0,
            ACTIVATOR = 1,
            QUEUE = 2,
            QUERY = 3,
            RESOURCE = 4
        }
    }

    interface IUsage {
        used?: (number|null);
        measuredPods?: (number|null);
        measuredRequested?: (number|null);
        missingPods?: (number|null);
        missingRequested?: (number|null);
        unreadyPods?: (number|null);
        unreadyRequested?: (number|null);
    }

    class Usage implements IUsage {
        constructor(properties?: metrics.IUsage);
        public used: number;
        public measuredPods: number;
        public measuredRequested: number;
        public missingPods: number;
        public missingRequested: number;
        public unreadyPods: number;
        public unreadyRequested: number;
        public static encode(message: metrics.IUsage, writer?: $protobuf.Writer): $protobuf.Writer;
        public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): metrics.Usage;
    }

    interface IQueueState {
        inFlightHidden?: (boolean|null);
        inFlightMayWait?: (boolean|null);
        ackWaitMs?: (number|null);
        idleWorkers?: (number|null);
        changed?: (boolean|null);
        limit?: (string|null);
        mostWorkers?: (number|null);
    }

    class QueueState implements IQueueState {
        constructor(properties?: metrics.IQueueState);
        public inFlightHidden: boolean;
        public inFlightMayWait: boolean;
        public ackWaitMs: number;
        public idleWorkers: number;
        public changed: boolean;
        public limit: string;
        public mostWorkers: number;
        public static encode(message: metrics.IQueueState, writer?: $protobuf.Writer): $protobuf.Writer;
        public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): metrics.QueueState;
    }

    interface IWireStatMessage {
        namespace?: (string|null);
        name?: (string|null);
        stat?: (metrics.IStat|null);
        signature?: (Uint8Array|null);
    }

    class WireStatMessage implements IWireStatMessage {
        constructor(properties?: metrics.IWireStatMessage);
        public namespace: string;
        public name: string;
        public stat?: (metrics.IStat|null);
        public signature: Uint8Array;
        public static encode(message: metrics.IWireStatMessage, writer?: $protobuf.Writer): $protobuf.Writer;
        public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): metrics.WireStatMessage;
    }

    interface IWireStatMessages {
        messages?: (metrics.IWireStatMessage[]|null);
    }

    class WireStatMessages implements IWireStatMessages {
        constructor(properties?: metrics.IWireStatMessages);
        public messages: metrics.IWireStatMessage[];
        public static encode(message: metrics.IWireStatMessages, writer?: $protobuf.Writer): $protobuf.Writer;
        public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): metrics.WireStatMessages;
    }
}
