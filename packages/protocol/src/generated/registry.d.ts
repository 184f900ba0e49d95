import * as $protobuf from "protobufjs";
export namespace tidegate {

    namespace v1 {

        interface IRevision {
            formatVersion?: (number|null);
            namespace?: (string|null);
            name?: (string|null);
            uid?: (string|null);
            manager?: (tidegate.v1.Revision.Manager|null);
            annotations?: ({ [k: string]: string }|null);
            defaults?: ({ [k: string]: string }|null);
            replicas?: (number|null);
            pods?: (tidegate.v1.IPod[]|null);
            routes?: (tidegate.v1.IRoute[]|null);
            routingControl?: (tidegate.v1.Revision.RoutingControl|null);
            constraints?: (tidegate.v1.IConstraint[]|null);
            hasRun?: (boolean|null);
            sidecarShare?: (number|null);
        }

        class Revision implements IRevision {
            constructor(properties?: tidegate.v1.IRevision);
            public formatVersion: number;
            public namespace: string;
            public name: string;
            public uid: string;
            public manager: tidegate.v1.Revision.Manager;
            public annotations: { [k: string]: string };
            public defaults: { [k: string]: string };
            public replicas: number;
            public pods: tidegate.v1.IPod[];
            public routes: tidegate.v1.IRoute[];
            public routingControl: tidegate.v1.Revision.RoutingControl;
            public constraints: tidegate.v1.IConstraint[];
            public hasRun: boolean;
            public sidecarShare?: (number|null);
            public static encode(message: tidegate.v1.IRevision, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.Revision;
        }

        namespace Revision {

            enum Manager {
                NONE = 0,
                PROCESS = 1,
                KUBERNETES = 2
            }

            enum RoutingControl {
                FULL = 0,
                AROUND_ZERO = 1,
                ALWAYS_PROXY = 2,
                NEVER_PROXY = 3
            }
        }

        interface IPod {
            name?: (string|null);
            ready?: (boolean|null);
            host?: (string|null);
            ports?: ({ [k: string]: number }|null);
            problem?: (string|null);
            extra?: (boolean|null);
        }

        class Pod implements IPod {
            constructor(properties?: tidegate.v1.IPod);
            public name: string;
            public ready: boolean;
            public host: string;
            public ports: { [k: string]: number };
            public problem: string;
            public extra: boolean;
            public static encode(message: tidegate.v1.IPod, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.Pod;
        }

        interface IRoute {
            name?: (string|null);
            activatorPort?: (number|null);
        }

        class Route implements IRoute {
            constructor(properties?: tidegate.v1.IRoute);
            public name: string;
            public activatorPort: number;
            public static encode(message: tidegate.v1.IRoute, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.Route;
        }

        interface IConstraint {
            kind?: (tidegate.v1.Constraint.Kind|null);
            code?: (string|null);
            message?: (string|null);
        }

        class Constraint implements IConstraint {
            constructor(properties?: tidegate.v1.IConstraint);
            public kind: tidegate.v1.Constraint.Kind;
            public code: string;
            public message: string;
            public static encode(message: tidegate.v1.IConstraint, writer?: $protobuf.Writer): $protobuf.Writer;
            public static decode(reader: ($protobuf.Reader|Uint8Array), length?: number): tidegate.v1.Constraint;
        }

        namespace Constraint {

            enum Kind {
                HOLD = 0,
                FLOOR = 1,
                SHADOW = 2,
                NOTICE = 3
            }
        }
    }
}
