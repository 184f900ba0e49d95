/*eslint-disable block-scoped-var, id-length, no-control-regex, no-magic-numbers, no-prototype-builtins, no-redeclare, no-shadow, no-var, sort-vars*/
import $protobuf from "protobufjs/minimal.js";

// Common aliases
const $Reader = $protobuf.Reader, $Writer = $protobuf.Writer, $util = $protobuf.util;

// Exported root namespace
const $root = $protobuf.roots["registry"] || ($protobuf.roots["registry"] = {});

export const tidegate = $root.tidegate = (() => {

    /**
     * Namespace tidegate.
     * @exports tidegate
     * @namespace
     */
    const tidegate = {};

    tidegate.v1 = (function() {

        /**
         * Namespace v1.
         * @memberof tidegate
         * @namespace
         */
        const v1 = {};

        v1.Revision = (function() {

            /**
             * Properties of a Revision.
             * @memberof tidegate.v1
             * @interface IRevision
             * @property {number|null} [formatVersion] Revision formatVersion
             * @property {string|null} [namespace] Revision namespace
             * @property {string|null} [name] Revision name
             * @property {string|null} [uid] Revision uid
             * @property {tidegate.v1.Revision.Manager|null} [manager] Revision manager
             * @property {Object.<string,string>|null} [annotations] Revision annotations
             * @property {Object.<string,string>|null} [defaults] Revision defaults
             * @property {number|null} [replicas] Revision replicas
             * @property {Array.<tidegate.v1.IPod>|null} [pods] Revision pods
             * @property {Array.<tidegate.v1.IRoute>|null} [routes] Revision routes
             * @property {tidegate.v1.Revision.RoutingControl|null} [routingControl] Revision routingControl
             * @property {Array.<tidegate.v1.IConstraint>|null} [constraints] Revision constraints
             * @property {boolean|null} [hasRun] Revision hasRun
             * @property {number|null} [sidecarShare] Revision sidecarShare
             */

            /**
             * Constructs a new Revision.
             * @memberof tidegate.v1
             * @classdesc Represents a Revision.
             * @implements IRevision
             * @constructor
             * @param {tidegate.v1.IRevision=} [properties] Properties to set
             */
            function Revision(properties) {
                this.annotations = {};
                this.defaults = {};
                this.pods = [];
                this.routes = [];
                this.constraints = [];
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * Revision formatVersion.
             * @member {number} formatVersion
             * @memberof tidegate.v1.Revision
             * @instance
             */
            Revision.prototype.formatVersion = 0;

            /**
             * Revision namespace.
             * @member {string} namespace
             * @memberof tidegate.v1.Revision
             * @instance
             */
            Revision.prototype.namespace = "";

            /**
             * Revision name.
             * @member {string} name
             * @memberof tidegate.v1.Revision
             * @instance
             */
            Revision.prototype.name = "";

            /**
             * Revision uid.
             * @member {string} uid
             * @memberof tidegate.v1.Revision
             * @instance
             */
            Revision.prototype.uid = "";

            /**
             * Revision manager.
             * @member {tidegate.v1.Revision.Manager} manager
             * @memberof tidegate.v1.Revision
             * @instance
             */
            Revision.prototype.manager = 0;

            /**
             * Revision annotations.
             * @member {Object.<string,string>} annotations
             * @memberof tidegate.v1.Revision
             * @instance
             */
            Revision.prototype.annotations = $util.emptyObject;

            /**
             * Revision defaults.
             * @member {Object.<string,string>} defaults
             * @memberof tidegate.v1.Revision
             * @instance
             */
            Revision.prototype.defaults = $util.emptyObject;

            /**
             * Revision replicas.
             * @member {number} replicas
             * @memberof tidegate.v1.Revision
             * @instance
             */
            Revision.prototype.replicas = 0;

            /**
             * Revision pods.
             * @member {Array.<tidegate.v1.IPod>} pods
             * @memberof tidegate.v1.Revision
             * @instance
             */
            Revision.prototype.pods = $util.emptyArray;

            /**
             * Revision routes.
             * @member {Array.<tidegate.v1.IRoute>} routes
             * @memberof tidegate.v1.Revision
             * @instance
             */
            Revision.prototype.routes = $util.emptyArray;

            /**
             * Revision routingControl.
             * @member {tidegate.v1.Revision.RoutingControl} routingControl
             * @memberof tidegate.v1.Revision
             * @instance
             */
            Revision.prototype.routingControl = 0;

            /**
             * Revision constraints.
             * @member {Array.<tidegate.v1.IConstraint>} constraints
             * @memberof tidegate.v1.Revision
             * @instance
             */
            Revision.prototype.constraints = $util.emptyArray;

            /**
             * Revision hasRun.
             * @member {boolean} hasRun
             * @memberof tidegate.v1.Revision
             * @instance
             */
            Revision.prototype.hasRun = false;

            /**
             * Revision sidecarShare.
             * @member {number|null|undefined} sidecarShare
             * @memberof tidegate.v1.Revision
             * @instance
             */
            Revision.prototype.sidecarShare = null;

            // OneOf field names bound to virtual getters and setters
            let $oneOfFields;

            // Virtual OneOf for proto3 optional field
            Object.defineProperty(Revision.prototype, "_sidecarShare", {
                get: $util.oneOfGetter($oneOfFields = ["sidecarShare"]),
                set: $util.oneOfSetter($oneOfFields)
            });

            /**
             * Encodes the specified Revision message. Does not implicitly {@link tidegate.v1.Revision.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.Revision
             * @static
             * @param {tidegate.v1.IRevision} message Revision message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            Revision.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.formatVersion != null && Object.hasOwnProperty.call(message, "formatVersion"))
                    writer.uint32(/* id 1, wireType 0 =*/8).uint32(message.formatVersion);
                if (message.namespace != null && Object.hasOwnProperty.call(message, "namespace"))
                    writer.uint32(/* id 2, wireType 2 =*/18).string(message.namespace);
                if (message.name != null && Object.hasOwnProperty.call(message, "name"))
                    writer.uint32(/* id 3, wireType 2 =*/26).string(message.name);
                if (message.uid != null && Object.hasOwnProperty.call(message, "uid"))
                    writer.uint32(/* id 4, wireType 2 =*/34).string(message.uid);
                if (message.manager != null && Object.hasOwnProperty.call(message, "manager"))
                    writer.uint32(/* id 5, wireType 0 =*/40).int32(message.manager);
                if (message.annotations != null && Object.hasOwnProperty.call(message, "annotations"))
                    for (let keys = Object.keys(message.annotations), i = 0; i < keys.length; ++i)
                        writer.uint32(/* id 6, wireType 2 =*/50).fork().uint32(/* id 1, wireType 2 =*/10).string(keys[i]).uint32(/* id 2, wireType 2 =*/18).string(message.annotations[keys[i]]).ldelim();
                if (message.defaults != null && Object.hasOwnProperty.call(message, "defaults"))
                    for (let keys = Object.keys(message.defaults), i = 0; i < keys.length; ++i)
                        writer.uint32(/* id 7, wireType 2 =*/58).fork().uint32(/* id 1, wireType 2 =*/10).string(keys[i]).uint32(/* id 2, wireType 2 =*/18).string(message.defaults[keys[i]]).ldelim();
                if (message.replicas != null && Object.hasOwnProperty.call(message, "replicas"))
                    writer.uint32(/* id 8, wireType 0 =*/64).uint32(message.replicas);
                if (message.pods != null && message.pods.length)
                    for (let i = 0; i < message.pods.length; ++i)
                        $root.tidegate.v1.Pod.encode(message.pods[i], writer.uint32(/* id 9, wireType 2 =*/74).fork(), q + 1).ldelim();
                if (message.routes != null && message.routes.length)
                    for (let i = 0; i < message.routes.length; ++i)
                        $root.tidegate.v1.Route.encode(message.routes[i], writer.uint32(/* id 10, wireType 2 =*/82).fork(), q + 1).ldelim();
                if (message.routingControl != null && Object.hasOwnProperty.call(message, "routingControl"))
                    writer.uint32(/* id 11, wireType 0 =*/88).int32(message.routingControl);
                if (message.constraints != null && message.constraints.length)
                    for (let i = 0; i < message.constraints.length; ++i)
                        $root.tidegate.v1.Constraint.encode(message.constraints[i], writer.uint32(/* id 12, wireType 2 =*/98).fork(), q + 1).ldelim();
                if (message.hasRun != null && Object.hasOwnProperty.call(message, "hasRun"))
                    writer.uint32(/* id 13, wireType 0 =*/104).bool(message.hasRun);
                if (message.sidecarShare != null && Object.hasOwnProperty.call(message, "sidecarShare"))
                    writer.uint32(/* id 14, wireType 1 =*/113).double(message.sidecarShare);
                return writer;
            };

            /**
             * Decodes a Revision message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.Revision
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.Revision} Revision
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            Revision.decode = function decode(reader, length, error, long) {
                if (!(reader instanceof $Reader))
                    reader = $Reader.create(reader);
                if (long === undefined)
                    long = 0;
                if (long > $Reader.recursionLimit)
                    throw Error("maximum nesting depth exceeded");
                let end, message, key, value;
                if (length === undefined)
                    end = reader.len;
                else {
                    end = reader.pos + length;
                    if (end > reader.len)
                        throw RangeError("index out of range");
                    length = reader.len;
                    reader.len = end;
                }
                message = new $root.tidegate.v1.Revision();
                while (reader.pos < end) {
                    let tag = reader.uint32();
                    if (tag === error)
                        break;
                    switch (tag >>> 3) {
                    case 1: {
                            message.formatVersion = reader.uint32();
                            break;
                        }
                    case 2: {
                            message.namespace = reader.string();
                            break;
                        }
                    case 3: {
                            message.name = reader.string();
                            break;
                        }
                    case 4: {
                            message.uid = reader.string();
                            break;
                        }
                    case 5: {
                            message.manager = reader.int32();
                            break;
                        }
                    case 6: {
                            if (message.annotations === $util.emptyObject)
                                message.annotations = {};
                            let end2 = reader.uint32() + reader.pos;
                            if (end2 > reader.len)
                                throw RangeError("index out of range");
                            reader.len = end2;
                            key = "";
                            value = "";
                            while (reader.pos < end2) {
                                let tag2 = reader.uint32();
                                switch (tag2 >>> 3) {
                                case 1:
                                    key = reader.string();
                                    break;
                                case 2:
                                    value = reader.string();
                                    break;
                                default:
                                    reader.skipType(tag2 & 7, long);
                                    break;
                                }
                            }
                            if (reader.pos !== end2)
                                throw RangeError("index out of range");
                            reader.len = end;
                            if (key === "__proto__")
                                $util.makeProp(message.annotations, key);
                            message.annotations[key] = value;
                            break;
                        }
                    case 7: {
                            if (message.defaults === $util.emptyObject)
                                message.defaults = {};
                            let end2 = reader.uint32() + reader.pos;
                            if (end2 > reader.len)
                                throw RangeError("index out of range");
                            reader.len = end2;
                            key = "";
                            value = "";
                            while (reader.pos < end2) {
                                let tag2 = reader.uint32();
                                switch (tag2 >>> 3) {
                                case 1:
                                    key = reader.string();
                                    break;
                                case 2:
                                    value = reader.string();
                                    break;
                                default:
                                    reader.skipType(tag2 & 7, long);
                                    break;
                                }
                            }
                            if (reader.pos !== end2)
                                throw RangeError("index out of range");
                            reader.len = end;
                            if (key === "__proto__")
                                $util.makeProp(message.defaults, key);
                            message.defaults[key] = value;
                            break;
                        }
                    case 8: {
                            message.replicas = reader.uint32();
                            break;
                        }
                    case 9: {
                            if (!(message.pods && message.pods.length))
                                message.pods = [];
                            message.pods.push($root.tidegate.v1.Pod.decode(reader, reader.uint32(), undefined, long + 1));
                            break;
                        }
                    case 10: {
                            if (!(message.routes && message.routes.length))
                                message.routes = [];
                            message.routes.push($root.tidegate.v1.Route.decode(reader, reader.uint32(), undefined, long + 1));
                            break;
                        }
                    case 11: {
                            message.routingControl = reader.int32();
                            break;
                        }
                    case 12: {
                            if (!(message.constraints && message.constraints.length))
                                message.constraints = [];
                            message.constraints.push($root.tidegate.v1.Constraint.decode(reader, reader.uint32(), undefined, long + 1));
                            break;
                        }
                    case 13: {
                            message.hasRun = reader.bool();
                            break;
                        }
                    case 14: {
                            message.sidecarShare = reader.double();
                            break;
                        }
                    default:
                        reader.skipType(tag & 7, long);
                        break;
                    }
                }
                if (length !== undefined) {
                    if (reader.pos !== end)
                        throw RangeError("index out of range");
                    reader.len = length;
                }
                return message;
            };

            /**
             * Manager enum.
             * @name tidegate.v1.Revision.Manager
             * @enum {number}
             * @property {number} NONE=0 NONE value
             * @property {number} PROCESS=1 PROCESS value
             * @property {number} KUBERNETES=2 KUBERNETES value
             */
            Revision.Manager = (function() {
                const valuesById = {}, values = Object.create(valuesById);
                values[valuesById[0] = "NONE"] = 0;
                values[valuesById[1] = "PROCESS"] = 1;
                values[valuesById[2] = "KUBERNETES"] = 2;
                return values;
            })();

            /**
             * RoutingControl enum.
             * @name tidegate.v1.Revision.RoutingControl
             * @enum {number}
             * @property {number} FULL=0 FULL value
             * @property {number} AROUND_ZERO=1 AROUND_ZERO value
             * @property {number} ALWAYS_PROXY=2 ALWAYS_PROXY value
             * @property {number} NEVER_PROXY=3 NEVER_PROXY value
             */
            Revision.RoutingControl = (function() {
                const valuesById = {}, values = Object.create(valuesById);
                values[valuesById[0] = "FULL"] = 0;
                values[valuesById[1] = "AROUND_ZERO"] = 1;
                values[valuesById[2] = "ALWAYS_PROXY"] = 2;
                values[valuesById[3] = "NEVER_PROXY"] = 3;
                return values;
            })();

            return Revision;
        })();

        v1.Pod = (function() {

            /**
             * Properties of a Pod.
             * @memberof tidegate.v1
             * @interface IPod
             * @property {string|null} [name] Pod name
             * @property {boolean|null} [ready] Pod ready
             * @property {string|null} [host] Pod host
             * @property {Object.<string,number>|null} [ports] Pod ports
             * @property {string|null} [problem] Pod problem
             * @property {boolean|null} [extra] Pod extra
             */

            /**
             * Constructs a new Pod.
             * @memberof tidegate.v1
             * @classdesc Represents a Pod.
             * @implements IPod
             * @constructor
             * @param {tidegate.v1.IPod=} [properties] Properties to set
             */
            function Pod(properties) {
                this.ports = {};
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * Pod name.
             * @member {string} name
             * @memberof tidegate.v1.Pod
             * @instance
             */
            Pod.prototype.name = "";

            /**
             * Pod ready.
             * @member {boolean} ready
             * @memberof tidegate.v1.Pod
             * @instance
             */
            Pod.prototype.ready = false;

            /**
             * Pod host.
             * @member {string} host
             * @memberof tidegate.v1.Pod
             * @instance
             */
            Pod.prototype.host = "";

            /**
             * Pod ports.
             * @member {Object.<string,number>} ports
             * @memberof tidegate.v1.Pod
             * @instance
             */
            Pod.prototype.ports = $util.emptyObject;

            /**
             * Pod problem.
             * @member {string} problem
             * @memberof tidegate.v1.Pod
             * @instance
             */
            Pod.prototype.problem = "";

            /**
             * Pod extra.
             * @member {boolean} extra
             * @memberof tidegate.v1.Pod
             * @instance
             */
            Pod.prototype.extra = false;

            /**
             * Encodes the specified Pod message. Does not implicitly {@link tidegate.v1.Pod.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.Pod
             * @static
             * @param {tidegate.v1.IPod} message Pod message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            Pod.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.name != null && Object.hasOwnProperty.call(message, "name"))
                    writer.uint32(/* id 1, wireType 2 =*/10).string(message.name);
                if (message.ready != null && Object.hasOwnProperty.call(message, "ready"))
                    writer.uint32(/* id 2, wireType 0 =*/16).bool(message.ready);
                if (message.host != null && Object.hasOwnProperty.call(message, "host"))
                    writer.uint32(/* id 3, wireType 2 =*/26).string(message.host);
                if (message.ports != null && Object.hasOwnProperty.call(message, "ports"))
                    for (let keys = Object.keys(message.ports), i = 0; i < keys.length; ++i)
                        writer.uint32(/* id 4, wireType 2 =*/34).fork().uint32(/* id 1, wireType 2 =*/10).string(keys[i]).uint32(/* id 2, wireType 0 =*/16).uint32(message.ports[keys[i]]).ldelim();
                if (message.problem != null && Object.hasOwnProperty.call(message, "problem"))
                    writer.uint32(/* id 5, wireType 2 =*/42).string(message.problem);
                if (message.extra != null && Object.hasOwnProperty.call(message, "extra"))
                    writer.uint32(/* id 6, wireType 0 =*/48).bool(message.extra);
                return writer;
            };

            /**
             * Decodes a Pod message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.Pod
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.Pod} Pod
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            Pod.decode = function decode(reader, length, error, long) {
                if (!(reader instanceof $Reader))
                    reader = $Reader.create(reader);
                if (long === undefined)
                    long = 0;
                if (long > $Reader.recursionLimit)
                    throw Error("maximum nesting depth exceeded");
                let end, message, key, value;
                if (length === undefined)
                    end = reader.len;
                else {
                    end = reader.pos + length;
                    if (end > reader.len)
                        throw RangeError("index out of range");
                    length = reader.len;
                    reader.len = end;
                }
                message = new $root.tidegate.v1.Pod();
                while (reader.pos < end) {
                    let tag = reader.uint32();
                    if (tag === error)
                        break;
                    switch (tag >>> 3) {
                    case 1: {
                            message.name = reader.string();
                            break;
                        }
                    case 2: {
                            message.ready = reader.bool();
                            break;
                        }
                    case 3: {
                            message.host = reader.string();
                            break;
                        }
                    case 4: {
                            if (message.ports === $util.emptyObject)
                                message.ports = {};
                            let end2 = reader.uint32() + reader.pos;
                            if (end2 > reader.len)
                                throw RangeError("index out of range");
                            reader.len = end2;
                            key = "";
                            value = 0;
                            while (reader.pos < end2) {
                                let tag2 = reader.uint32();
                                switch (tag2 >>> 3) {
                                case 1:
                                    key = reader.string();
                                    break;
                                case 2:
                                    value = reader.uint32();
                                    break;
                                default:
                                    reader.skipType(tag2 & 7, long);
                                    break;
                                }
                            }
                            if (reader.pos !== end2)
                                throw RangeError("index out of range");
                            reader.len = end;
                            if (key === "__proto__")
                                $util.makeProp(message.ports, key);
                            message.ports[key] = value;
                            break;
                        }
                    case 5: {
                            message.problem = reader.string();
                            break;
                        }
                    case 6: {
                            message.extra = reader.bool();
                            break;
                        }
                    default:
                        reader.skipType(tag & 7, long);
                        break;
                    }
                }
                if (length !== undefined) {
                    if (reader.pos !== end)
                        throw RangeError("index out of range");
                    reader.len = length;
                }
                return message;
            };

            return Pod;
        })();

        v1.Route = (function() {

            /**
             * Properties of a Route.
             * @memberof tidegate.v1
             * @interface IRoute
             * @property {string|null} [name] Route name
             * @property {number|null} [activatorPort] Route activatorPort
             */

            /**
             * Constructs a new Route.
             * @memberof tidegate.v1
             * @classdesc Represents a Route.
             * @implements IRoute
             * @constructor
             * @param {tidegate.v1.IRoute=} [properties] Properties to set
             */
            function Route(properties) {
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * Route name.
             * @member {string} name
             * @memberof tidegate.v1.Route
             * @instance
             */
            Route.prototype.name = "";

            /**
             * Route activatorPort.
             * @member {number} activatorPort
             * @memberof tidegate.v1.Route
             * @instance
             */
            Route.prototype.activatorPort = 0;

            /**
             * Encodes the specified Route message. Does not implicitly {@link tidegate.v1.Route.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.Route
             * @static
             * @param {tidegate.v1.IRoute} message Route message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            Route.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.name != null && Object.hasOwnProperty.call(message, "name"))
                    writer.uint32(/* id 1, wireType 2 =*/10).string(message.name);
                if (message.activatorPort != null && Object.hasOwnProperty.call(message, "activatorPort"))
                    writer.uint32(/* id 2, wireType 0 =*/16).uint32(message.activatorPort);
                return writer;
            };

            /**
             * Decodes a Route message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.Route
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.Route} Route
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            Route.decode = function decode(reader, length, error, long) {
                if (!(reader instanceof $Reader))
                    reader = $Reader.create(reader);
                if (long === undefined)
                    long = 0;
                if (long > $Reader.recursionLimit)
                    throw Error("maximum nesting depth exceeded");
                let end, message;
                if (length === undefined)
                    end = reader.len;
                else {
                    end = reader.pos + length;
                    if (end > reader.len)
                        throw RangeError("index out of range");
                    length = reader.len;
                    reader.len = end;
                }
                message = new $root.tidegate.v1.Route();
                while (reader.pos < end) {
                    let tag = reader.uint32();
                    if (tag === error)
                        break;
                    switch (tag >>> 3) {
                    case 1: {
                            message.name = reader.string();
                            break;
                        }
                    case 2: {
                            message.activatorPort = reader.uint32();
                            break;
                        }
                    default:
                        reader.skipType(tag & 7, long);
                        break;
                    }
                }
                if (length !== undefined) {
                    if (reader.pos !== end)
                        throw RangeError("index out of range");
                    reader.len = length;
                }
                return message;
            };

            return Route;
        })();

        v1.Constraint = (function() {

            /**
             * Properties of a Constraint.
             * @memberof tidegate.v1
             * @interface IConstraint
             * @property {tidegate.v1.Constraint.Kind|null} [kind] Constraint kind
             * @property {string|null} [code] Constraint code
             * @property {string|null} [message] Constraint message
             */

            /**
             * Constructs a new Constraint.
             * @memberof tidegate.v1
             * @classdesc Represents a Constraint.
             * @implements IConstraint
             * @constructor
             * @param {tidegate.v1.IConstraint=} [properties] Properties to set
             */
            function Constraint(properties) {
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * Constraint kind.
             * @member {tidegate.v1.Constraint.Kind} kind
             * @memberof tidegate.v1.Constraint
             * @instance
             */
            Constraint.prototype.kind = 0;

            /**
             * Constraint code.
             * @member {string} code
             * @memberof tidegate.v1.Constraint
             * @instance
             */
            Constraint.prototype.code = "";

            /**
             * Constraint message.
             * @member {string} message
             * @memberof tidegate.v1.Constraint
             * @instance
             */
            Constraint.prototype.message = "";

            /**
             * Encodes the specified Constraint message. Does not implicitly {@link tidegate.v1.Constraint.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.Constraint
             * @static
             * @param {tidegate.v1.IConstraint} message Constraint message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            Constraint.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.kind != null && Object.hasOwnProperty.call(message, "kind"))
                    writer.uint32(/* id 1, wireType 0 =*/8).int32(message.kind);
                if (message.code != null && Object.hasOwnProperty.call(message, "code"))
                    writer.uint32(/* id 2, wireType 2 =*/18).string(message.code);
                if (message.message != null && Object.hasOwnProperty.call(message, "message"))
                    writer.uint32(/* id 3, wireType 2 =*/26).string(message.message);
                return writer;
            };

            /**
             * Decodes a Constraint message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.Constraint
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.Constraint} Constraint
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            Constraint.decode = function decode(reader, length, error, long) {
                if (!(reader instanceof $Reader))
                    reader = $Reader.create(reader);
                if (long === undefined)
                    long = 0;
                if (long > $Reader.recursionLimit)
                    throw Error("maximum nesting depth exceeded");
                let end, message;
                if (length === undefined)
                    end = reader.len;
                else {
                    end = reader.pos + length;
                    if (end > reader.len)
                        throw RangeError("index out of range");
                    length = reader.len;
                    reader.len = end;
                }
                message = new $root.tidegate.v1.Constraint();
                while (reader.pos < end) {
                    let tag = reader.uint32();
                    if (tag === error)
                        break;
                    switch (tag >>> 3) {
                    case 1: {
                            message.kind = reader.int32();
                            break;
                        }
                    case 2: {
                            message.code = reader.string();
                            break;
                        }
                    case 3: {
                            message.message = reader.string();
                            break;
                        }
                    default:
                        reader.skipType(tag & 7, long);
                        break;
                    }
                }
                if (length !== undefined) {
                    if (reader.pos !== end)
                        throw RangeError("index out of range");
                    reader.len = length;
                }
                return message;
            };

            /**
             * Kind enum.
             * @name tidegate.v1.Constraint.Kind
             * @enum {number}
             * @property {number} HOLD=0 HOLD value
             * @property {number} FLOOR=1 FLOOR value
             * @property {number} SHADOW=2 SHADOW value
             * @property {number} NOTICE=3 NOTICE value
             */
            Constraint.Kind = (function() {
                const valuesById = {}, values = Object.create(valuesById);
                values[valuesById[0] = "HOLD"] = 0;
                values[valuesById[1] = "FLOOR"] = 1;
                values[valuesById[2] = "SHADOW"] = 2;
                values[valuesById[3] = "NOTICE"] = 3;
                return values;
            })();

            return Constraint;
        })();

        return v1;
    })();

    return tidegate;
})();

export { $root as default };

