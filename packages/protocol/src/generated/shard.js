/*eslint-disable block-scoped-var, id-length, no-control-regex, no-magic-numbers, no-prototype-builtins, no-redeclare, no-shadow, no-var, sort-vars*/
import $protobuf from "protobufjs/minimal.js";

// Common aliases
const $Reader = $protobuf.Reader, $Writer = $protobuf.Writer, $util = $protobuf.util;

// Exported root namespace
const $root = $protobuf.roots["shard"] || ($protobuf.roots["shard"] = {});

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

        v1.Checkpoint = (function() {

            /**
             * Properties of a Checkpoint.
             * @memberof tidegate.v1
             * @interface ICheckpoint
             * @property {number|null} [formatVersion] Checkpoint formatVersion
             * @property {string|null} [holder] Checkpoint holder
             * @property {string|null} [uid] Checkpoint uid
             * @property {number|null} [savedAtMs] Checkpoint savedAtMs
             * @property {Uint8Array|null} [snapshot] Checkpoint snapshot
             * @property {Uint8Array|null} [decision] Checkpoint decision
             * @property {number|null} [decisionSequence] Checkpoint decisionSequence
             * @property {tidegate.v1.IInferredFleet|null} [fleet] Checkpoint fleet
             */

            /**
             * Constructs a new Checkpoint.
             * @memberof tidegate.v1
             * @classdesc Represents a Checkpoint.
             * @implements ICheckpoint
             * @constructor
             * @param {tidegate.v1.ICheckpoint=} [properties] Properties to set
             */
            function Checkpoint(properties) {
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * Checkpoint formatVersion.
             * @member {number} formatVersion
             * @memberof tidegate.v1.Checkpoint
             * @instance
             */
            Checkpoint.prototype.formatVersion = 0;

            /**
             * Checkpoint holder.
             * @member {string} holder
             * @memberof tidegate.v1.Checkpoint
             * @instance
             */
            Checkpoint.prototype.holder = "";

            /**
             * Checkpoint uid.
             * @member {string} uid
             * @memberof tidegate.v1.Checkpoint
             * @instance
             */
            Checkpoint.prototype.uid = "";

            /**
             * Checkpoint savedAtMs.
             * @member {number} savedAtMs
             * @memberof tidegate.v1.Checkpoint
             * @instance
             */
            Checkpoint.prototype.savedAtMs = 0;

            /**
             * Checkpoint snapshot.
             * @member {Uint8Array} snapshot
             * @memberof tidegate.v1.Checkpoint
             * @instance
             */
            Checkpoint.prototype.snapshot = $util.newBuffer([]);

            /**
             * Checkpoint decision.
             * @member {Uint8Array} decision
             * @memberof tidegate.v1.Checkpoint
             * @instance
             */
            Checkpoint.prototype.decision = $util.newBuffer([]);

            /**
             * Checkpoint decisionSequence.
             * @member {number} decisionSequence
             * @memberof tidegate.v1.Checkpoint
             * @instance
             */
            Checkpoint.prototype.decisionSequence = $util.Long ? $util.Long.fromBits(0,0,true) : 0;

            /**
             * Checkpoint fleet.
             * @member {tidegate.v1.IInferredFleet|null|undefined} fleet
             * @memberof tidegate.v1.Checkpoint
             * @instance
             */
            Checkpoint.prototype.fleet = null;

            /**
             * Encodes the specified Checkpoint message. Does not implicitly {@link tidegate.v1.Checkpoint.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.Checkpoint
             * @static
             * @param {tidegate.v1.ICheckpoint} message Checkpoint message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            Checkpoint.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.formatVersion != null && Object.hasOwnProperty.call(message, "formatVersion"))
                    writer.uint32(/* id 1, wireType 0 =*/8).uint32(message.formatVersion);
                if (message.holder != null && Object.hasOwnProperty.call(message, "holder"))
                    writer.uint32(/* id 2, wireType 2 =*/18).string(message.holder);
                if (message.uid != null && Object.hasOwnProperty.call(message, "uid"))
                    writer.uint32(/* id 3, wireType 2 =*/26).string(message.uid);
                if (message.savedAtMs != null && Object.hasOwnProperty.call(message, "savedAtMs"))
                    writer.uint32(/* id 4, wireType 1 =*/33).double(message.savedAtMs);
                if (message.snapshot != null && Object.hasOwnProperty.call(message, "snapshot"))
                    writer.uint32(/* id 5, wireType 2 =*/42).bytes(message.snapshot);
                if (message.decision != null && Object.hasOwnProperty.call(message, "decision"))
                    writer.uint32(/* id 6, wireType 2 =*/50).bytes(message.decision);
                if (message.decisionSequence != null && Object.hasOwnProperty.call(message, "decisionSequence"))
                    writer.uint32(/* id 7, wireType 0 =*/56).uint64(message.decisionSequence);
                if (message.fleet != null && Object.hasOwnProperty.call(message, "fleet"))
                    $root.tidegate.v1.InferredFleet.encode(message.fleet, writer.uint32(/* id 8, wireType 2 =*/66).fork(), q + 1).ldelim();
                return writer;
            };

            /**
             * Decodes a Checkpoint message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.Checkpoint
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.Checkpoint} Checkpoint
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            Checkpoint.decode = function decode(reader, length, error, long) {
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
                message = new $root.tidegate.v1.Checkpoint();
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
                            message.holder = reader.string();
                            break;
                        }
                    case 3: {
                            message.uid = reader.string();
                            break;
                        }
                    case 4: {
                            message.savedAtMs = reader.double();
                            break;
                        }
                    case 5: {
                            message.snapshot = reader.bytes();
                            break;
                        }
                    case 6: {
                            message.decision = reader.bytes();
                            break;
                        }
                    case 7: {
                            message.decisionSequence = reader.uint64();
                            break;
                        }
                    case 8: {
                            message.fleet = $root.tidegate.v1.InferredFleet.decode(reader, reader.uint32(), undefined, long + 1);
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

            return Checkpoint;
        })();

        v1.InferredFleet = (function() {

            /**
             * Properties of an InferredFleet.
             * @memberof tidegate.v1
             * @interface IInferredFleet
             * @property {number|null} [replicas] InferredFleet replicas
             * @property {number|null} [registeredReplicas] InferredFleet registeredReplicas
             * @property {Array.<string>|null} [pods] InferredFleet pods
             */

            /**
             * Constructs a new InferredFleet.
             * @memberof tidegate.v1
             * @classdesc Represents an InferredFleet.
             * @implements IInferredFleet
             * @constructor
             * @param {tidegate.v1.IInferredFleet=} [properties] Properties to set
             */
            function InferredFleet(properties) {
                this.pods = [];
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * InferredFleet replicas.
             * @member {number} replicas
             * @memberof tidegate.v1.InferredFleet
             * @instance
             */
            InferredFleet.prototype.replicas = 0;

            /**
             * InferredFleet registeredReplicas.
             * @member {number} registeredReplicas
             * @memberof tidegate.v1.InferredFleet
             * @instance
             */
            InferredFleet.prototype.registeredReplicas = 0;

            /**
             * InferredFleet pods.
             * @member {Array.<string>} pods
             * @memberof tidegate.v1.InferredFleet
             * @instance
             */
            InferredFleet.prototype.pods = $util.emptyArray;

            /**
             * Encodes the specified InferredFleet message. Does not implicitly {@link tidegate.v1.InferredFleet.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.InferredFleet
             * @static
             * @param {tidegate.v1.IInferredFleet} message InferredFleet message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            InferredFleet.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.replicas != null && Object.hasOwnProperty.call(message, "replicas"))
                    writer.uint32(/* id 1, wireType 0 =*/8).uint32(message.replicas);
                if (message.registeredReplicas != null && Object.hasOwnProperty.call(message, "registeredReplicas"))
                    writer.uint32(/* id 2, wireType 0 =*/16).uint32(message.registeredReplicas);
                if (message.pods != null && message.pods.length)
                    for (let i = 0; i < message.pods.length; ++i)
                        writer.uint32(/* id 3, wireType 2 =*/26).string(message.pods[i]);
                return writer;
            };

            /**
             * Decodes an InferredFleet message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.InferredFleet
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.InferredFleet} InferredFleet
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            InferredFleet.decode = function decode(reader, length, error, long) {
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
                message = new $root.tidegate.v1.InferredFleet();
                while (reader.pos < end) {
                    let tag = reader.uint32();
                    if (tag === error)
                        break;
                    switch (tag >>> 3) {
                    case 1: {
                            message.replicas = reader.uint32();
                            break;
                        }
                    case 2: {
                            message.registeredReplicas = reader.uint32();
                            break;
                        }
                    case 3: {
                            if (!(message.pods && message.pods.length))
                                message.pods = [];
                            message.pods.push(reader.string());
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

            return InferredFleet;
        })();

        v1.Heartbeat = (function() {

            /**
             * Properties of a Heartbeat.
             * @memberof tidegate.v1
             * @interface IHeartbeat
             * @property {string|null} [id] Heartbeat id
             * @property {string|null} [instance] Heartbeat instance
             * @property {number|null} [maxRevisions] Heartbeat maxRevisions
             * @property {boolean|null} [standby] Heartbeat standby
             * @property {number|null} [beat] Heartbeat beat
             * @property {Array.<string>|null} [hears] Heartbeat hears
             */

            /**
             * Constructs a new Heartbeat.
             * @memberof tidegate.v1
             * @classdesc Represents a Heartbeat.
             * @implements IHeartbeat
             * @constructor
             * @param {tidegate.v1.IHeartbeat=} [properties] Properties to set
             */
            function Heartbeat(properties) {
                this.hears = [];
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * Heartbeat id.
             * @member {string} id
             * @memberof tidegate.v1.Heartbeat
             * @instance
             */
            Heartbeat.prototype.id = "";

            /**
             * Heartbeat instance.
             * @member {string} instance
             * @memberof tidegate.v1.Heartbeat
             * @instance
             */
            Heartbeat.prototype.instance = "";

            /**
             * Heartbeat maxRevisions.
             * @member {number} maxRevisions
             * @memberof tidegate.v1.Heartbeat
             * @instance
             */
            Heartbeat.prototype.maxRevisions = 0;

            /**
             * Heartbeat standby.
             * @member {boolean} standby
             * @memberof tidegate.v1.Heartbeat
             * @instance
             */
            Heartbeat.prototype.standby = false;

            /**
             * Heartbeat beat.
             * @member {number} beat
             * @memberof tidegate.v1.Heartbeat
             * @instance
             */
            Heartbeat.prototype.beat = 0;

            /**
             * Heartbeat hears.
             * @member {Array.<string>} hears
             * @memberof tidegate.v1.Heartbeat
             * @instance
             */
            Heartbeat.prototype.hears = $util.emptyArray;

            /**
             * Encodes the specified Heartbeat message. Does not implicitly {@link tidegate.v1.Heartbeat.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.Heartbeat
             * @static
             * @param {tidegate.v1.IHeartbeat} message Heartbeat message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            Heartbeat.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.id != null && Object.hasOwnProperty.call(message, "id"))
                    writer.uint32(/* id 1, wireType 2 =*/10).string(message.id);
                if (message.instance != null && Object.hasOwnProperty.call(message, "instance"))
                    writer.uint32(/* id 2, wireType 2 =*/18).string(message.instance);
                if (message.maxRevisions != null && Object.hasOwnProperty.call(message, "maxRevisions"))
                    writer.uint32(/* id 3, wireType 0 =*/24).uint32(message.maxRevisions);
                if (message.standby != null && Object.hasOwnProperty.call(message, "standby"))
                    writer.uint32(/* id 4, wireType 0 =*/32).bool(message.standby);
                if (message.beat != null && Object.hasOwnProperty.call(message, "beat"))
                    writer.uint32(/* id 5, wireType 0 =*/40).uint32(message.beat);
                if (message.hears != null && message.hears.length)
                    for (let i = 0; i < message.hears.length; ++i)
                        writer.uint32(/* id 6, wireType 2 =*/50).string(message.hears[i]);
                return writer;
            };

            /**
             * Decodes a Heartbeat message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.Heartbeat
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.Heartbeat} Heartbeat
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            Heartbeat.decode = function decode(reader, length, error, long) {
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
                message = new $root.tidegate.v1.Heartbeat();
                while (reader.pos < end) {
                    let tag = reader.uint32();
                    if (tag === error)
                        break;
                    switch (tag >>> 3) {
                    case 1: {
                            message.id = reader.string();
                            break;
                        }
                    case 2: {
                            message.instance = reader.string();
                            break;
                        }
                    case 3: {
                            message.maxRevisions = reader.uint32();
                            break;
                        }
                    case 4: {
                            message.standby = reader.bool();
                            break;
                        }
                    case 5: {
                            message.beat = reader.uint32();
                            break;
                        }
                    case 6: {
                            if (!(message.hears && message.hears.length))
                                message.hears = [];
                            message.hears.push(reader.string());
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

            return Heartbeat;
        })();

        v1.ShardReport = (function() {

            /**
             * Properties of a ShardReport.
             * @memberof tidegate.v1
             * @interface IShardReport
             * @property {string|null} [id] ShardReport id
             * @property {number|null} [maxRevisions] ShardReport maxRevisions
             * @property {number|null} [reportsPerSecond] ShardReport reportsPerSecond
             * @property {number|null} [uptimeSeconds] ShardReport uptimeSeconds
             * @property {Array.<string>|null} [revisions] ShardReport revisions
             * @property {boolean|null} [partial] ShardReport partial
             * @property {Array.<string>|null} [members] ShardReport members
             * @property {string|null} [storageProblem] ShardReport storageProblem
             * @property {Object.<string,number>|null} [outdatedSenders] ShardReport outdatedSenders
             * @property {string|null} [historyProblem] ShardReport historyProblem
             */

            /**
             * Constructs a new ShardReport.
             * @memberof tidegate.v1
             * @classdesc Represents a ShardReport.
             * @implements IShardReport
             * @constructor
             * @param {tidegate.v1.IShardReport=} [properties] Properties to set
             */
            function ShardReport(properties) {
                this.revisions = [];
                this.members = [];
                this.outdatedSenders = {};
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * ShardReport id.
             * @member {string} id
             * @memberof tidegate.v1.ShardReport
             * @instance
             */
            ShardReport.prototype.id = "";

            /**
             * ShardReport maxRevisions.
             * @member {number} maxRevisions
             * @memberof tidegate.v1.ShardReport
             * @instance
             */
            ShardReport.prototype.maxRevisions = 0;

            /**
             * ShardReport reportsPerSecond.
             * @member {number} reportsPerSecond
             * @memberof tidegate.v1.ShardReport
             * @instance
             */
            ShardReport.prototype.reportsPerSecond = 0;

            /**
             * ShardReport uptimeSeconds.
             * @member {number} uptimeSeconds
             * @memberof tidegate.v1.ShardReport
             * @instance
             */
            ShardReport.prototype.uptimeSeconds = 0;

            /**
             * ShardReport revisions.
             * @member {Array.<string>} revisions
             * @memberof tidegate.v1.ShardReport
             * @instance
             */
            ShardReport.prototype.revisions = $util.emptyArray;

            /**
             * ShardReport partial.
             * @member {boolean} partial
             * @memberof tidegate.v1.ShardReport
             * @instance
             */
            ShardReport.prototype.partial = false;

            /**
             * ShardReport members.
             * @member {Array.<string>} members
             * @memberof tidegate.v1.ShardReport
             * @instance
             */
            ShardReport.prototype.members = $util.emptyArray;

            /**
             * ShardReport storageProblem.
             * @member {string} storageProblem
             * @memberof tidegate.v1.ShardReport
             * @instance
             */
            ShardReport.prototype.storageProblem = "";

            /**
             * ShardReport outdatedSenders.
             * @member {Object.<string,number>} outdatedSenders
             * @memberof tidegate.v1.ShardReport
             * @instance
             */
            ShardReport.prototype.outdatedSenders = $util.emptyObject;

            /**
             * ShardReport historyProblem.
             * @member {string} historyProblem
             * @memberof tidegate.v1.ShardReport
             * @instance
             */
            ShardReport.prototype.historyProblem = "";

            /**
             * Encodes the specified ShardReport message. Does not implicitly {@link tidegate.v1.ShardReport.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.ShardReport
             * @static
             * @param {tidegate.v1.IShardReport} message ShardReport message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            ShardReport.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.id != null && Object.hasOwnProperty.call(message, "id"))
                    writer.uint32(/* id 1, wireType 2 =*/10).string(message.id);
                if (message.maxRevisions != null && Object.hasOwnProperty.call(message, "maxRevisions"))
                    writer.uint32(/* id 2, wireType 0 =*/16).uint32(message.maxRevisions);
                if (message.reportsPerSecond != null && Object.hasOwnProperty.call(message, "reportsPerSecond"))
                    writer.uint32(/* id 3, wireType 1 =*/25).double(message.reportsPerSecond);
                if (message.uptimeSeconds != null && Object.hasOwnProperty.call(message, "uptimeSeconds"))
                    writer.uint32(/* id 4, wireType 1 =*/33).double(message.uptimeSeconds);
                if (message.revisions != null && message.revisions.length)
                    for (let i = 0; i < message.revisions.length; ++i)
                        writer.uint32(/* id 5, wireType 2 =*/42).string(message.revisions[i]);
                if (message.partial != null && Object.hasOwnProperty.call(message, "partial"))
                    writer.uint32(/* id 6, wireType 0 =*/48).bool(message.partial);
                if (message.members != null && message.members.length)
                    for (let i = 0; i < message.members.length; ++i)
                        writer.uint32(/* id 7, wireType 2 =*/58).string(message.members[i]);
                if (message.storageProblem != null && Object.hasOwnProperty.call(message, "storageProblem"))
                    writer.uint32(/* id 8, wireType 2 =*/66).string(message.storageProblem);
                if (message.outdatedSenders != null && Object.hasOwnProperty.call(message, "outdatedSenders"))
                    for (let keys = Object.keys(message.outdatedSenders), i = 0; i < keys.length; ++i)
                        writer.uint32(/* id 9, wireType 2 =*/74).fork().uint32(/* id 1, wireType 2 =*/10).string(keys[i]).uint32(/* id 2, wireType 0 =*/16).uint32(message.outdatedSenders[keys[i]]).ldelim();
                if (message.historyProblem != null && Object.hasOwnProperty.call(message, "historyProblem"))
                    writer.uint32(/* id 10, wireType 2 =*/82).string(message.historyProblem);
                return writer;
            };

            /**
             * Decodes a ShardReport message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.ShardReport
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.ShardReport} ShardReport
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            ShardReport.decode = function decode(reader, length, error, long) {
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
                message = new $root.tidegate.v1.ShardReport();
                while (reader.pos < end) {
                    let tag = reader.uint32();
                    if (tag === error)
                        break;
                    switch (tag >>> 3) {
                    case 1: {
                            message.id = reader.string();
                            break;
                        }
                    case 2: {
                            message.maxRevisions = reader.uint32();
                            break;
                        }
                    case 3: {
                            message.reportsPerSecond = reader.double();
                            break;
                        }
                    case 4: {
                            message.uptimeSeconds = reader.double();
                            break;
                        }
                    case 5: {
                            if (!(message.revisions && message.revisions.length))
                                message.revisions = [];
                            message.revisions.push(reader.string());
                            break;
                        }
                    case 6: {
                            message.partial = reader.bool();
                            break;
                        }
                    case 7: {
                            if (!(message.members && message.members.length))
                                message.members = [];
                            message.members.push(reader.string());
                            break;
                        }
                    case 8: {
                            message.storageProblem = reader.string();
                            break;
                        }
                    case 9: {
                            if (message.outdatedSenders === $util.emptyObject)
                                message.outdatedSenders = {};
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
                                $util.makeProp(message.outdatedSenders, key);
                            message.outdatedSenders[key] = value;
                            break;
                        }
                    case 10: {
                            message.historyProblem = reader.string();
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

            return ShardReport;
        })();

        return v1;
    })();

    return tidegate;
})();

export { $root as default };

