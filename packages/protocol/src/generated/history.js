/*eslint-disable block-scoped-var, id-length, no-control-regex, no-magic-numbers, no-prototype-builtins, no-redeclare, no-shadow, no-var, sort-vars*/
import $protobuf from "protobufjs/minimal.js";

// Common aliases
const $Reader = $protobuf.Reader, $Writer = $protobuf.Writer, $util = $protobuf.util;

// Exported root namespace
const $root = $protobuf.roots["history"] || ($protobuf.roots["history"] = {});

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

        v1.HistoryPage = (function() {

            /**
             * Properties of a HistoryPage.
             * @memberof tidegate.v1
             * @interface IHistoryPage
             * @property {number|null} [formatVersion] HistoryPage formatVersion
             * @property {Array.<tidegate.v1.HistoryPage.ISection>|null} [sections] HistoryPage sections
             */

            /**
             * Constructs a new HistoryPage.
             * @memberof tidegate.v1
             * @classdesc Represents a HistoryPage.
             * @implements IHistoryPage
             * @constructor
             * @param {tidegate.v1.IHistoryPage=} [properties] Properties to set
             */
            function HistoryPage(properties) {
                this.sections = [];
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * HistoryPage formatVersion.
             * @member {number} formatVersion
             * @memberof tidegate.v1.HistoryPage
             * @instance
             */
            HistoryPage.prototype.formatVersion = 0;

            /**
             * HistoryPage sections.
             * @member {Array.<tidegate.v1.HistoryPage.ISection>} sections
             * @memberof tidegate.v1.HistoryPage
             * @instance
             */
            HistoryPage.prototype.sections = $util.emptyArray;

            /**
             * Encodes the specified HistoryPage message. Does not implicitly {@link tidegate.v1.HistoryPage.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.HistoryPage
             * @static
             * @param {tidegate.v1.IHistoryPage} message HistoryPage message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            HistoryPage.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.formatVersion != null && Object.hasOwnProperty.call(message, "formatVersion"))
                    writer.uint32(/* id 1, wireType 0 =*/8).uint32(message.formatVersion);
                if (message.sections != null && message.sections.length)
                    for (let i = 0; i < message.sections.length; ++i)
                        $root.tidegate.v1.HistoryPage.Section.encode(message.sections[i], writer.uint32(/* id 2, wireType 2 =*/18).fork(), q + 1).ldelim();
                return writer;
            };

            /**
             * Decodes a HistoryPage message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.HistoryPage
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.HistoryPage} HistoryPage
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            HistoryPage.decode = function decode(reader, length, error, long) {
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
                message = new $root.tidegate.v1.HistoryPage();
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
                            if (!(message.sections && message.sections.length))
                                message.sections = [];
                            message.sections.push($root.tidegate.v1.HistoryPage.Section.decode(reader, reader.uint32(), undefined, long + 1));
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

            HistoryPage.Section = (function() {

                /**
                 * Properties of a Section.
                 * @memberof tidegate.v1.HistoryPage
                 * @interface ISection
                 * @property {number|null} [start] Section start
                 * @property {Uint8Array|null} [rows] Section rows
                 * @property {Uint8Array|null} [decisions] Section decisions
                 * @property {boolean|null} [hasPolicyChange] Section hasPolicyChange
                 * @property {boolean|null} [isPlain] Section isPlain
                 */

                /**
                 * Constructs a new Section.
                 * @memberof tidegate.v1.HistoryPage
                 * @classdesc Represents a Section.
                 * @implements ISection
                 * @constructor
                 * @param {tidegate.v1.HistoryPage.ISection=} [properties] Properties to set
                 */
                function Section(properties) {
                    if (properties)
                        for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                }

                /**
                 * Section start.
                 * @member {number} start
                 * @memberof tidegate.v1.HistoryPage.Section
                 * @instance
                 */
                Section.prototype.start = 0;

                /**
                 * Section rows.
                 * @member {Uint8Array} rows
                 * @memberof tidegate.v1.HistoryPage.Section
                 * @instance
                 */
                Section.prototype.rows = $util.newBuffer([]);

                /**
                 * Section decisions.
                 * @member {Uint8Array} decisions
                 * @memberof tidegate.v1.HistoryPage.Section
                 * @instance
                 */
                Section.prototype.decisions = $util.newBuffer([]);

                /**
                 * Section hasPolicyChange.
                 * @member {boolean} hasPolicyChange
                 * @memberof tidegate.v1.HistoryPage.Section
                 * @instance
                 */
                Section.prototype.hasPolicyChange = false;

                /**
                 * Section isPlain.
                 * @member {boolean} isPlain
                 * @memberof tidegate.v1.HistoryPage.Section
                 * @instance
                 */
                Section.prototype.isPlain = false;

                /**
                 * Encodes the specified Section message. Does not implicitly {@link tidegate.v1.HistoryPage.Section.verify|verify} messages.
                 * @function encode
                 * @memberof tidegate.v1.HistoryPage.Section
                 * @static
                 * @param {tidegate.v1.HistoryPage.ISection} message Section message or plain object to encode
                 * @param {$protobuf.Writer} [writer] Writer to encode to
                 * @returns {$protobuf.Writer} Writer
                 */
                Section.encode = function encode(message, writer, q) {
                    if (!writer)
                        writer = $Writer.create();
                    if (q === undefined)
                        q = 0;
                    if (q > $util.recursionLimit)
                        throw Error("max depth exceeded");
                    if (message.start != null && Object.hasOwnProperty.call(message, "start"))
                        writer.uint32(/* id 1, wireType 1 =*/9).double(message.start);
                    if (message.rows != null && Object.hasOwnProperty.call(message, "rows"))
                        writer.uint32(/* id 2, wireType 2 =*/18).bytes(message.rows);
                    if (message.decisions != null && Object.hasOwnProperty.call(message, "decisions"))
                        writer.uint32(/* id 3, wireType 2 =*/26).bytes(message.decisions);
                    if (message.hasPolicyChange != null && Object.hasOwnProperty.call(message, "hasPolicyChange"))
                        writer.uint32(/* id 4, wireType 0 =*/32).bool(message.hasPolicyChange);
                    if (message.isPlain != null && Object.hasOwnProperty.call(message, "isPlain"))
                        writer.uint32(/* id 5, wireType 0 =*/40).bool(message.isPlain);
                    return writer;
                };

                /**
                 * Decodes a Section message from the specified reader or buffer.
                 * @function decode
                 * @memberof tidegate.v1.HistoryPage.Section
                 * @static
                 * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
                 * @param {number} [length] Message length if known beforehand
                 * @returns {tidegate.v1.HistoryPage.Section} Section
                 * @throws {Error} If the payload is not a reader or valid buffer
                 * @throws {$protobuf.util.ProtocolError} If required fields are missing
                 */
                Section.decode = function decode(reader, length, error, long) {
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
                    message = new $root.tidegate.v1.HistoryPage.Section();
                    while (reader.pos < end) {
                        let tag = reader.uint32();
                        if (tag === error)
                            break;
                        switch (tag >>> 3) {
                        case 1: {
                                message.start = reader.double();
                                break;
                            }
                        case 2: {
                                message.rows = reader.bytes();
                                break;
                            }
                        case 3: {
                                message.decisions = reader.bytes();
                                break;
                            }
                        case 4: {
                                message.hasPolicyChange = reader.bool();
                                break;
                            }
                        case 5: {
                                message.isPlain = reader.bool();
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

                return Section;
            })();

            return HistoryPage;
        })();

        v1.RowTable = (function() {

            /**
             * Properties of a RowTable.
             * @memberof tidegate.v1
             * @interface IRowTable
             * @property {number|null} [firstStart] RowTable firstStart
             * @property {Array.<number>|null} [startSteps] RowTable startSteps
             * @property {Array.<number>|null} [lengths] RowTable lengths
             * @property {Array.<tidegate.v1.RowTable.ISeries>|null} [series] RowTable series
             */

            /**
             * Constructs a new RowTable.
             * @memberof tidegate.v1
             * @classdesc Represents a RowTable.
             * @implements IRowTable
             * @constructor
             * @param {tidegate.v1.IRowTable=} [properties] Properties to set
             */
            function RowTable(properties) {
                this.startSteps = [];
                this.lengths = [];
                this.series = [];
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * RowTable firstStart.
             * @member {number} firstStart
             * @memberof tidegate.v1.RowTable
             * @instance
             */
            RowTable.prototype.firstStart = 0;

            /**
             * RowTable startSteps.
             * @member {Array.<number>} startSteps
             * @memberof tidegate.v1.RowTable
             * @instance
             */
            RowTable.prototype.startSteps = $util.emptyArray;

            /**
             * RowTable lengths.
             * @member {Array.<number>} lengths
             * @memberof tidegate.v1.RowTable
             * @instance
             */
            RowTable.prototype.lengths = $util.emptyArray;

            /**
             * RowTable series.
             * @member {Array.<tidegate.v1.RowTable.ISeries>} series
             * @memberof tidegate.v1.RowTable
             * @instance
             */
            RowTable.prototype.series = $util.emptyArray;

            /**
             * Encodes the specified RowTable message. Does not implicitly {@link tidegate.v1.RowTable.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.RowTable
             * @static
             * @param {tidegate.v1.IRowTable} message RowTable message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            RowTable.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.firstStart != null && Object.hasOwnProperty.call(message, "firstStart"))
                    writer.uint32(/* id 1, wireType 1 =*/9).double(message.firstStart);
                if (message.startSteps != null && message.startSteps.length) {
                    writer.uint32(/* id 2, wireType 2 =*/18).fork();
                    for (let i = 0; i < message.startSteps.length; ++i)
                        writer.uint64(message.startSteps[i]);
                    writer.ldelim();
                }
                if (message.lengths != null && message.lengths.length) {
                    writer.uint32(/* id 3, wireType 2 =*/26).fork();
                    for (let i = 0; i < message.lengths.length; ++i)
                        writer.uint32(message.lengths[i]);
                    writer.ldelim();
                }
                if (message.series != null && message.series.length)
                    for (let i = 0; i < message.series.length; ++i)
                        $root.tidegate.v1.RowTable.Series.encode(message.series[i], writer.uint32(/* id 4, wireType 2 =*/34).fork(), q + 1).ldelim();
                return writer;
            };

            /**
             * Decodes a RowTable message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.RowTable
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.RowTable} RowTable
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            RowTable.decode = function decode(reader, length, error, long) {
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
                message = new $root.tidegate.v1.RowTable();
                while (reader.pos < end) {
                    let tag = reader.uint32();
                    if (tag === error)
                        break;
                    switch (tag >>> 3) {
                    case 1: {
                            message.firstStart = reader.double();
                            break;
                        }
                    case 2: {
                            if (!(message.startSteps && message.startSteps.length))
                                message.startSteps = [];
                            if ((tag & 7) === 2) {
                                let end2 = reader.uint32() + reader.pos;
                                if (end2 > reader.len)
                                    throw RangeError("index out of range");
                                reader.len = end2;
                                while (reader.pos < end2)
                                    message.startSteps.push(reader.uint64());
                                if (reader.pos !== end2)
                                    throw RangeError("index out of range");
                                reader.len = end;
                            } else
                                message.startSteps.push(reader.uint64());
                            break;
                        }
                    case 3: {
                            if (!(message.lengths && message.lengths.length))
                                message.lengths = [];
                            if ((tag & 7) === 2) {
                                let end2 = reader.uint32() + reader.pos;
                                if (end2 > reader.len)
                                    throw RangeError("index out of range");
                                reader.len = end2;
                                while (reader.pos < end2)
                                    message.lengths.push(reader.uint32());
                                if (reader.pos !== end2)
                                    throw RangeError("index out of range");
                                reader.len = end;
                            } else
                                message.lengths.push(reader.uint32());
                            break;
                        }
                    case 4: {
                            if (!(message.series && message.series.length))
                                message.series = [];
                            message.series.push($root.tidegate.v1.RowTable.Series.decode(reader, reader.uint32(), undefined, long + 1));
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

            RowTable.Series = (function() {

                /**
                 * Properties of a Series.
                 * @memberof tidegate.v1.RowTable
                 * @interface ISeries
                 * @property {string|null} [name] Series name
                 * @property {number|null} [digits] Series digits
                 * @property {Array.<number>|null} [seconds] Series seconds
                 * @property {Array.<number>|null} [means] Series means
                 * @property {Array.<number>|null} [peaks] Series peaks
                 */

                /**
                 * Constructs a new Series.
                 * @memberof tidegate.v1.RowTable
                 * @classdesc Represents a Series.
                 * @implements ISeries
                 * @constructor
                 * @param {tidegate.v1.RowTable.ISeries=} [properties] Properties to set
                 */
                function Series(properties) {
                    this.seconds = [];
                    this.means = [];
                    this.peaks = [];
                    if (properties)
                        for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                }

                /**
                 * Series name.
                 * @member {string} name
                 * @memberof tidegate.v1.RowTable.Series
                 * @instance
                 */
                Series.prototype.name = "";

                /**
                 * Series digits.
                 * @member {number} digits
                 * @memberof tidegate.v1.RowTable.Series
                 * @instance
                 */
                Series.prototype.digits = 0;

                /**
                 * Series seconds.
                 * @member {Array.<number>} seconds
                 * @memberof tidegate.v1.RowTable.Series
                 * @instance
                 */
                Series.prototype.seconds = $util.emptyArray;

                /**
                 * Series means.
                 * @member {Array.<number>} means
                 * @memberof tidegate.v1.RowTable.Series
                 * @instance
                 */
                Series.prototype.means = $util.emptyArray;

                /**
                 * Series peaks.
                 * @member {Array.<number>} peaks
                 * @memberof tidegate.v1.RowTable.Series
                 * @instance
                 */
                Series.prototype.peaks = $util.emptyArray;

                /**
                 * Encodes the specified Series message. Does not implicitly {@link tidegate.v1.RowTable.Series.verify|verify} messages.
                 * @function encode
                 * @memberof tidegate.v1.RowTable.Series
                 * @static
                 * @param {tidegate.v1.RowTable.ISeries} message Series message or plain object to encode
                 * @param {$protobuf.Writer} [writer] Writer to encode to
                 * @returns {$protobuf.Writer} Writer
                 */
                Series.encode = function encode(message, writer, q) {
                    if (!writer)
                        writer = $Writer.create();
                    if (q === undefined)
                        q = 0;
                    if (q > $util.recursionLimit)
                        throw Error("max depth exceeded");
                    if (message.name != null && Object.hasOwnProperty.call(message, "name"))
                        writer.uint32(/* id 1, wireType 2 =*/10).string(message.name);
                    if (message.digits != null && Object.hasOwnProperty.call(message, "digits"))
                        writer.uint32(/* id 2, wireType 0 =*/16).uint32(message.digits);
                    if (message.seconds != null && message.seconds.length) {
                        writer.uint32(/* id 3, wireType 2 =*/26).fork();
                        for (let i = 0; i < message.seconds.length; ++i)
                            writer.uint32(message.seconds[i]);
                        writer.ldelim();
                    }
                    if (message.means != null && message.means.length) {
                        writer.uint32(/* id 4, wireType 2 =*/34).fork();
                        for (let i = 0; i < message.means.length; ++i)
                            writer.sint32(message.means[i]);
                        writer.ldelim();
                    }
                    if (message.peaks != null && message.peaks.length) {
                        writer.uint32(/* id 5, wireType 2 =*/42).fork();
                        for (let i = 0; i < message.peaks.length; ++i)
                            writer.sint32(message.peaks[i]);
                        writer.ldelim();
                    }
                    return writer;
                };

                /**
                 * Decodes a Series message from the specified reader or buffer.
                 * @function decode
                 * @memberof tidegate.v1.RowTable.Series
                 * @static
                 * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
                 * @param {number} [length] Message length if known beforehand
                 * @returns {tidegate.v1.RowTable.Series} Series
                 * @throws {Error} If the payload is not a reader or valid buffer
                 * @throws {$protobuf.util.ProtocolError} If required fields are missing
                 */
                Series.decode = function decode(reader, length, error, long) {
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
                    message = new $root.tidegate.v1.RowTable.Series();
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
                                message.digits = reader.uint32();
                                break;
                            }
                        case 3: {
                                if (!(message.seconds && message.seconds.length))
                                    message.seconds = [];
                                if ((tag & 7) === 2) {
                                    let end2 = reader.uint32() + reader.pos;
                                    if (end2 > reader.len)
                                        throw RangeError("index out of range");
                                    reader.len = end2;
                                    while (reader.pos < end2)
                                        message.seconds.push(reader.uint32());
                                    if (reader.pos !== end2)
                                        throw RangeError("index out of range");
                                    reader.len = end;
                                } else
                                    message.seconds.push(reader.uint32());
                                break;
                            }
                        case 4: {
                                if (!(message.means && message.means.length))
                                    message.means = [];
                                if ((tag & 7) === 2) {
                                    let end2 = reader.uint32() + reader.pos;
                                    if (end2 > reader.len)
                                        throw RangeError("index out of range");
                                    reader.len = end2;
                                    while (reader.pos < end2)
                                        message.means.push(reader.sint32());
                                    if (reader.pos !== end2)
                                        throw RangeError("index out of range");
                                    reader.len = end;
                                } else
                                    message.means.push(reader.sint32());
                                break;
                            }
                        case 5: {
                                if (!(message.peaks && message.peaks.length))
                                    message.peaks = [];
                                if ((tag & 7) === 2) {
                                    let end2 = reader.uint32() + reader.pos;
                                    if (end2 > reader.len)
                                        throw RangeError("index out of range");
                                    reader.len = end2;
                                    while (reader.pos < end2)
                                        message.peaks.push(reader.sint32());
                                    if (reader.pos !== end2)
                                        throw RangeError("index out of range");
                                    reader.len = end;
                                } else
                                    message.peaks.push(reader.sint32());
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

                return Series;
            })();

            return RowTable;
        })();

        v1.KeptDecisions = (function() {

            /**
             * Properties of a KeptDecisions.
             * @memberof tidegate.v1
             * @interface IKeptDecisions
             * @property {Array.<tidegate.v1.KeptDecisions.IEntry>|null} [entries] KeptDecisions entries
             */

            /**
             * Constructs a new KeptDecisions.
             * @memberof tidegate.v1
             * @classdesc Represents a KeptDecisions.
             * @implements IKeptDecisions
             * @constructor
             * @param {tidegate.v1.IKeptDecisions=} [properties] Properties to set
             */
            function KeptDecisions(properties) {
                this.entries = [];
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * KeptDecisions entries.
             * @member {Array.<tidegate.v1.KeptDecisions.IEntry>} entries
             * @memberof tidegate.v1.KeptDecisions
             * @instance
             */
            KeptDecisions.prototype.entries = $util.emptyArray;

            /**
             * Encodes the specified KeptDecisions message. Does not implicitly {@link tidegate.v1.KeptDecisions.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.KeptDecisions
             * @static
             * @param {tidegate.v1.IKeptDecisions} message KeptDecisions message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            KeptDecisions.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.entries != null && message.entries.length)
                    for (let i = 0; i < message.entries.length; ++i)
                        $root.tidegate.v1.KeptDecisions.Entry.encode(message.entries[i], writer.uint32(/* id 1, wireType 2 =*/10).fork(), q + 1).ldelim();
                return writer;
            };

            /**
             * Decodes a KeptDecisions message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.KeptDecisions
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.KeptDecisions} KeptDecisions
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            KeptDecisions.decode = function decode(reader, length, error, long) {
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
                message = new $root.tidegate.v1.KeptDecisions();
                while (reader.pos < end) {
                    let tag = reader.uint32();
                    if (tag === error)
                        break;
                    switch (tag >>> 3) {
                    case 1: {
                            if (!(message.entries && message.entries.length))
                                message.entries = [];
                            message.entries.push($root.tidegate.v1.KeptDecisions.Entry.decode(reader, reader.uint32(), undefined, long + 1));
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

            KeptDecisions.Setting = (function() {

                /**
                 * Properties of a Setting.
                 * @memberof tidegate.v1.KeptDecisions
                 * @interface ISetting
                 * @property {string|null} [key] Setting key
                 * @property {string|null} [value] Setting value
                 * @property {string|null} [origin] Setting origin
                 */

                /**
                 * Constructs a new Setting.
                 * @memberof tidegate.v1.KeptDecisions
                 * @classdesc Represents a Setting.
                 * @implements ISetting
                 * @constructor
                 * @param {tidegate.v1.KeptDecisions.ISetting=} [properties] Properties to set
                 */
                function Setting(properties) {
                    if (properties)
                        for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                }

                /**
                 * Setting key.
                 * @member {string} key
                 * @memberof tidegate.v1.KeptDecisions.Setting
                 * @instance
                 */
                Setting.prototype.key = "";

                /**
                 * Setting value.
                 * @member {string} value
                 * @memberof tidegate.v1.KeptDecisions.Setting
                 * @instance
                 */
                Setting.prototype.value = "";

                /**
                 * Setting origin.
                 * @member {string} origin
                 * @memberof tidegate.v1.KeptDecisions.Setting
                 * @instance
                 */
                Setting.prototype.origin = "";

                /**
                 * Encodes the specified Setting message. Does not implicitly {@link tidegate.v1.KeptDecisions.Setting.verify|verify} messages.
                 * @function encode
                 * @memberof tidegate.v1.KeptDecisions.Setting
                 * @static
                 * @param {tidegate.v1.KeptDecisions.ISetting} message Setting message or plain object to encode
                 * @param {$protobuf.Writer} [writer] Writer to encode to
                 * @returns {$protobuf.Writer} Writer
                 */
                Setting.encode = function encode(message, writer, q) {
                    if (!writer)
                        writer = $Writer.create();
                    if (q === undefined)
                        q = 0;
                    if (q > $util.recursionLimit)
                        throw Error("max depth exceeded");
                    if (message.key != null && Object.hasOwnProperty.call(message, "key"))
                        writer.uint32(/* id 1, wireType 2 =*/10).string(message.key);
                    if (message.value != null && Object.hasOwnProperty.call(message, "value"))
                        writer.uint32(/* id 2, wireType 2 =*/18).string(message.value);
                    if (message.origin != null && Object.hasOwnProperty.call(message, "origin"))
                        writer.uint32(/* id 3, wireType 2 =*/26).string(message.origin);
                    return writer;
                };

                /**
                 * Decodes a Setting message from the specified reader or buffer.
                 * @function decode
                 * @memberof tidegate.v1.KeptDecisions.Setting
                 * @static
                 * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
                 * @param {number} [length] Message length if known beforehand
                 * @returns {tidegate.v1.KeptDecisions.Setting} Setting
                 * @throws {Error} If the payload is not a reader or valid buffer
                 * @throws {$protobuf.util.ProtocolError} If required fields are missing
                 */
                Setting.decode = function decode(reader, length, error, long) {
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
                    message = new $root.tidegate.v1.KeptDecisions.Setting();
                    while (reader.pos < end) {
                        let tag = reader.uint32();
                        if (tag === error)
                            break;
                        switch (tag >>> 3) {
                        case 1: {
                                message.key = reader.string();
                                break;
                            }
                        case 2: {
                                message.value = reader.string();
                                break;
                            }
                        case 3: {
                                message.origin = reader.string();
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

                return Setting;
            })();

            KeptDecisions.PolicyChange = (function() {

                /**
                 * Properties of a PolicyChange.
                 * @memberof tidegate.v1.KeptDecisions
                 * @interface IPolicyChange
                 * @property {string|null} [key] PolicyChange key
                 * @property {string|null} [from] PolicyChange from
                 * @property {string|null} [to] PolicyChange to
                 */

                /**
                 * Constructs a new PolicyChange.
                 * @memberof tidegate.v1.KeptDecisions
                 * @classdesc Represents a PolicyChange.
                 * @implements IPolicyChange
                 * @constructor
                 * @param {tidegate.v1.KeptDecisions.IPolicyChange=} [properties] Properties to set
                 */
                function PolicyChange(properties) {
                    if (properties)
                        for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                }

                /**
                 * PolicyChange key.
                 * @member {string} key
                 * @memberof tidegate.v1.KeptDecisions.PolicyChange
                 * @instance
                 */
                PolicyChange.prototype.key = "";

                /**
                 * PolicyChange from.
                 * @member {string|null|undefined} from
                 * @memberof tidegate.v1.KeptDecisions.PolicyChange
                 * @instance
                 */
                PolicyChange.prototype.from = null;

                /**
                 * PolicyChange to.
                 * @member {string|null|undefined} to
                 * @memberof tidegate.v1.KeptDecisions.PolicyChange
                 * @instance
                 */
                PolicyChange.prototype.to = null;

                // OneOf field names bound to virtual getters and setters
                let $oneOfFields;

                // Virtual OneOf for proto3 optional field
                Object.defineProperty(PolicyChange.prototype, "_from", {
                    get: $util.oneOfGetter($oneOfFields = ["from"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                // Virtual OneOf for proto3 optional field
                Object.defineProperty(PolicyChange.prototype, "_to", {
                    get: $util.oneOfGetter($oneOfFields = ["to"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                /**
                 * Encodes the specified PolicyChange message. Does not implicitly {@link tidegate.v1.KeptDecisions.PolicyChange.verify|verify} messages.
                 * @function encode
                 * @memberof tidegate.v1.KeptDecisions.PolicyChange
                 * @static
                 * @param {tidegate.v1.KeptDecisions.IPolicyChange} message PolicyChange message or plain object to encode
                 * @param {$protobuf.Writer} [writer] Writer to encode to
                 * @returns {$protobuf.Writer} Writer
                 */
                PolicyChange.encode = function encode(message, writer, q) {
                    if (!writer)
                        writer = $Writer.create();
                    if (q === undefined)
                        q = 0;
                    if (q > $util.recursionLimit)
                        throw Error("max depth exceeded");
                    if (message.key != null && Object.hasOwnProperty.call(message, "key"))
                        writer.uint32(/* id 1, wireType 2 =*/10).string(message.key);
                    if (message.from != null && Object.hasOwnProperty.call(message, "from"))
                        writer.uint32(/* id 2, wireType 2 =*/18).string(message.from);
                    if (message.to != null && Object.hasOwnProperty.call(message, "to"))
                        writer.uint32(/* id 3, wireType 2 =*/26).string(message.to);
                    return writer;
                };

                /**
                 * Decodes a PolicyChange message from the specified reader or buffer.
                 * @function decode
                 * @memberof tidegate.v1.KeptDecisions.PolicyChange
                 * @static
                 * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
                 * @param {number} [length] Message length if known beforehand
                 * @returns {tidegate.v1.KeptDecisions.PolicyChange} PolicyChange
                 * @throws {Error} If the payload is not a reader or valid buffer
                 * @throws {$protobuf.util.ProtocolError} If required fields are missing
                 */
                PolicyChange.decode = function decode(reader, length, error, long) {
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
                    message = new $root.tidegate.v1.KeptDecisions.PolicyChange();
                    while (reader.pos < end) {
                        let tag = reader.uint32();
                        if (tag === error)
                            break;
                        switch (tag >>> 3) {
                        case 1: {
                                message.key = reader.string();
                                break;
                            }
                        case 2: {
                                message.from = reader.string();
                                break;
                            }
                        case 3: {
                                message.to = reader.string();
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

                return PolicyChange;
            })();

            KeptDecisions.Entry = (function() {

                /**
                 * Properties of an Entry.
                 * @memberof tidegate.v1.KeptDecisions
                 * @interface IEntry
                 * @property {Uint8Array|null} [decision] Entry decision
                 * @property {Array.<string>|null} [changes] Entry changes
                 * @property {Array.<tidegate.v1.KeptDecisions.ISetting>|null} [settings] Entry settings
                 * @property {Array.<tidegate.v1.KeptDecisions.IPolicyChange>|null} [policyChanges] Entry policyChanges
                 * @property {number|null} [omittedAfter] Entry omittedAfter
                 */

                /**
                 * Constructs a new Entry.
                 * @memberof tidegate.v1.KeptDecisions
                 * @classdesc Represents an Entry.
                 * @implements IEntry
                 * @constructor
                 * @param {tidegate.v1.KeptDecisions.IEntry=} [properties] Properties to set
                 */
                function Entry(properties) {
                    this.changes = [];
                    this.settings = [];
                    this.policyChanges = [];
                    if (properties)
                        for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                }

                /**
                 * Entry decision.
                 * @member {Uint8Array} decision
                 * @memberof tidegate.v1.KeptDecisions.Entry
                 * @instance
                 */
                Entry.prototype.decision = $util.newBuffer([]);

                /**
                 * Entry changes.
                 * @member {Array.<string>} changes
                 * @memberof tidegate.v1.KeptDecisions.Entry
                 * @instance
                 */
                Entry.prototype.changes = $util.emptyArray;

                /**
                 * Entry settings.
                 * @member {Array.<tidegate.v1.KeptDecisions.ISetting>} settings
                 * @memberof tidegate.v1.KeptDecisions.Entry
                 * @instance
                 */
                Entry.prototype.settings = $util.emptyArray;

                /**
                 * Entry policyChanges.
                 * @member {Array.<tidegate.v1.KeptDecisions.IPolicyChange>} policyChanges
                 * @memberof tidegate.v1.KeptDecisions.Entry
                 * @instance
                 */
                Entry.prototype.policyChanges = $util.emptyArray;

                /**
                 * Entry omittedAfter.
                 * @member {number} omittedAfter
                 * @memberof tidegate.v1.KeptDecisions.Entry
                 * @instance
                 */
                Entry.prototype.omittedAfter = 0;

                /**
                 * Encodes the specified Entry message. Does not implicitly {@link tidegate.v1.KeptDecisions.Entry.verify|verify} messages.
                 * @function encode
                 * @memberof tidegate.v1.KeptDecisions.Entry
                 * @static
                 * @param {tidegate.v1.KeptDecisions.IEntry} message Entry message or plain object to encode
                 * @param {$protobuf.Writer} [writer] Writer to encode to
                 * @returns {$protobuf.Writer} Writer
                 */
                Entry.encode = function encode(message, writer, q) {
                    if (!writer)
                        writer = $Writer.create();
                    if (q === undefined)
                        q = 0;
                    if (q > $util.recursionLimit)
                        throw Error("max depth exceeded");
                    if (message.decision != null && Object.hasOwnProperty.call(message, "decision"))
                        writer.uint32(/* id 1, wireType 2 =*/10).bytes(message.decision);
                    if (message.changes != null && message.changes.length)
                        for (let i = 0; i < message.changes.length; ++i)
                            writer.uint32(/* id 2, wireType 2 =*/18).string(message.changes[i]);
                    if (message.settings != null && message.settings.length)
                        for (let i = 0; i < message.settings.length; ++i)
                            $root.tidegate.v1.KeptDecisions.Setting.encode(message.settings[i], writer.uint32(/* id 3, wireType 2 =*/26).fork(), q + 1).ldelim();
                    if (message.policyChanges != null && message.policyChanges.length)
                        for (let i = 0; i < message.policyChanges.length; ++i)
                            $root.tidegate.v1.KeptDecisions.PolicyChange.encode(message.policyChanges[i], writer.uint32(/* id 4, wireType 2 =*/34).fork(), q + 1).ldelim();
                    if (message.omittedAfter != null && Object.hasOwnProperty.call(message, "omittedAfter"))
                        writer.uint32(/* id 5, wireType 0 =*/40).uint32(message.omittedAfter);
                    return writer;
                };

                /**
                 * Decodes an Entry message from the specified reader or buffer.
                 * @function decode
                 * @memberof tidegate.v1.KeptDecisions.Entry
                 * @static
                 * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
                 * @param {number} [length] Message length if known beforehand
                 * @returns {tidegate.v1.KeptDecisions.Entry} Entry
                 * @throws {Error} If the payload is not a reader or valid buffer
                 * @throws {$protobuf.util.ProtocolError} If required fields are missing
                 */
                Entry.decode = function decode(reader, length, error, long) {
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
                    message = new $root.tidegate.v1.KeptDecisions.Entry();
                    while (reader.pos < end) {
                        let tag = reader.uint32();
                        if (tag === error)
                            break;
                        switch (tag >>> 3) {
                        case 1: {
                                message.decision = reader.bytes();
                                break;
                            }
                        case 2: {
                                if (!(message.changes && message.changes.length))
                                    message.changes = [];
                                message.changes.push(reader.string());
                                break;
                            }
                        case 3: {
                                if (!(message.settings && message.settings.length))
                                    message.settings = [];
                                message.settings.push($root.tidegate.v1.KeptDecisions.Setting.decode(reader, reader.uint32(), undefined, long + 1));
                                break;
                            }
                        case 4: {
                                if (!(message.policyChanges && message.policyChanges.length))
                                    message.policyChanges = [];
                                message.policyChanges.push($root.tidegate.v1.KeptDecisions.PolicyChange.decode(reader, reader.uint32(), undefined, long + 1));
                                break;
                            }
                        case 5: {
                                message.omittedAfter = reader.uint32();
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

                return Entry;
            })();

            return KeptDecisions;
        })();

        return v1;
    })();

    return tidegate;
})();

export { $root as default };

